// about: objects that only the host can use may have the same bases and templates as those that kernels use
// expect: runs
// hdpp: --managed
// prints: "circle 12.5"
#include <fstream>
#include <functional>
#include <future>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "program.h"
struct Shape {
  virtual ~Shape() {}
  virtual double area() const { throw std::logic_error("not implemented"); }
  virtual void print(std::ostream &out) const { out << "shape"; }
  virtual std::unique_ptr<Shape> clone() const = 0;
};
template <class Self> struct Clonable : Shape {
  std::unique_ptr<Shape> clone() const override { return std::make_unique<Self>(static_cast<const Self &>(*this)); }
};
struct Circle : Clonable<Circle> {
  double radius = 2;
  double area() const override { return 3.125 * radius * radius; }
  void print(std::ostream &out) const override { out << "circle " << area(); }
};
struct Logged : Clonable<Logged> {
  std::shared_ptr<std::ofstream> log = std::make_shared<std::ofstream>("/dev/null");
  ~Logged() override { log->close(); }
  double area() const override { return *log << "asked" << std::endl, 0; }
};
class Pooled : public Clonable<Pooled> {
  static inline int returned;
  double area() const override { return 1; }

public:
  static void *operator new(size_t size) { return malloc(size); }
  static void operator delete(void *block, size_t size) { __atomic_fetch_add(&returned, int(size), 0), free(block); }
  static int bytes_returned() { return returned; }
};
struct Sum : Clonable<Sum> {
  std::vector<std::shared_ptr<const Shape>> parts;
  double area() const override {
    double sum = 0;
    for (auto part : parts) sum += part->area();
    return sum;
  }
};

struct Application {
  std::map<std::string, std::function<double(double)>> commands;
  std::string text;
  Application() {
    commands["parse"] = [this](double x) { std::istringstream(text) >> x; return x; };
    commands["fail"] = [](double) -> double { throw std::runtime_error("no"); };
    commands["scale"] = [this](double x) { return x * text.size(); };
    commands["nested"] = [this](double x) {
      const std::function<double(double)> inner = [this](double y) { return y + text.size(); };
      return inner(x);
    };
  }
};

int main() {
  Application application;
  application.text = "42";
  const auto logged = std::make_shared<Logged>();
  const auto custom = std::shared_ptr<Shape>(new Circle, [](Shape *own) { std::cerr << "", delete own; });
  Sum sum;
  sum.parts = {std::make_shared<Circle>(), custom, std::shared_ptr<Shape>(new Pooled)};
  const Shape &shape = sum;
  std::vector<double> results(8);
#pragma hdpp kernel for
  for (int i = 0; i < 8; i++)
    results[i] = application.commands.at("scale")(shape.clone()->area()) + application.commands.at("nested")(sum.parts[2]->clone()->area());
  CHECK(results[7] == 55 && Pooled::bytes_returned() == 8 * sizeof(Pooled) && logged->area() == 0);
  CHECK(std::async([&] { return application.commands["parse"](0); }).get() == 42);
  custom->print(std::cout);
}
