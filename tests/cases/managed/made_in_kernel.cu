// about: a written kernel takes the host's objects by value, and makes ones of classes that the host never makes
// expect: runs
// hdpp: --managed
// flags: -O2
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "program.h"
struct Node : std::enable_shared_from_this<Node> {
  virtual ~Node() = default;
  virtual int value() const { return 1; }
};
struct Implicit : Node { int value() const override { return 2; } };
struct Written : Node {
  int own;
  explicit Written(int own) : own(own) {}
  int value() const override { return own; }
};
inline int seven() { return 7; }

__global__ void make(std::vector<int> values, std::string text, Node copy, const std::shared_ptr<Node> *shared, char *line, Node **made, int (**function)()) {
  made[0] = std::make_unique<Implicit>().release();
  made[1] = new Written(values[1] + text[0] + (&copy)->value() + int((*shared)->shared_from_this().use_count()) + line[1]);
  free(line);
  *function = seven;
}

int main() {
  Node *made[2];
  int (*function)();
  char *line = nullptr;
  const auto shared = std::make_shared<Node>();
  CHECK(asprintf(&line, "a%c", 3) == 2);
  make<<<1, 1>>>({5, 10}, "\x20", Node(), &shared, line, made, &function);
  CHECK(made[0]->value() == 2 && made[1]->value() == 48 && dynamic_cast<Written *>(made[1]) && function() == 7 && shared.use_count() == 1);
  delete made[0], delete made[1];
}
