// A ray tracer as one writes it for a CPU. Nothing here knows of CUDA.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

struct Vector {
  double x, y, z;
  Vector operator+(Vector other) const { return {x + other.x, y + other.y, z + other.z}; }
  Vector operator-(Vector other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vector operator*(Vector other) const { return {x * other.x, y * other.y, z * other.z}; }
  Vector operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  double dot(Vector other) const { return x * other.x + y * other.y + z * other.z; }
  Vector unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Chance {
  std::uint32_t state;
  double next() { return (state = state * 1664525 + 1013904223) / 4294967296.0; }
  Vector in_ball() {
    for (;;)
      if (const Vector point{2 * next() - 1, 2 * next() - 1, 2 * next() - 1}; point.dot(point) < 1) return point;
  }
};

struct Ray { Vector origin, direction; };
struct Material;
struct Hit {
  double distance;
  Vector point, normal;
  const Material *material;
};

struct Material {
  virtual ~Material() = default;
  virtual Vector colour(Vector point) const = 0;
  virtual Vector scatter(Vector incoming, Vector normal, Chance &) const = 0;
};

struct Matte : Material {
  Vector tint;
  explicit Matte(Vector tint) : tint(tint) {}
  Vector colour(Vector) const override { return tint; }
  Vector scatter(Vector, Vector normal, Chance &chance) const override { return normal + chance.in_ball(); }
};

struct Tiled : Matte {
  using Matte::Matte;
  Vector colour(Vector point) const override { return int(std::floor(point.x) + std::floor(point.z)) % 2 ? tint : tint * 0.45; }
};

struct Metal : Matte {
  double roughness;
  Metal(Vector tint, double roughness) : Matte(tint), roughness(roughness) {}
  Vector scatter(Vector incoming, Vector normal, Chance &chance) const override {
    return incoming - normal * (2 * incoming.dot(normal)) + chance.in_ball() * roughness;
  }
};

struct Box {
  Vector low, high;
  Box around(const Box &other) const {
    return {{std::min(low.x, other.low.x), std::min(low.y, other.low.y), std::min(low.z, other.low.z)},
            {std::max(high.x, other.high.x), std::max(high.y, other.high.y), std::max(high.z, other.high.z)}};
  }
  bool meets(const Ray &ray, double far) const {
    double near = 0;
    for (int axis = 0; axis < 3; axis++) {
      const double one = (low[axis] - ray.origin[axis]) / ray.direction[axis], other = (high[axis] - ray.origin[axis]) / ray.direction[axis];
      near = std::max(near, std::min(one, other)), far = std::min(far, std::max(one, other));
    }
    return near <= far;
  }
};

struct Shape {
  Box box;
  virtual ~Shape() = default;
  virtual std::optional<Hit> hit(const Ray &, double far) const = 0;
};

struct Sphere : Shape {
  Vector centre;
  double radius;
  std::shared_ptr<Material> material;
  Sphere(Vector centre, double radius, std::shared_ptr<Material> material) : centre(centre), radius(radius), material(std::move(material)) {
    box = {centre - Vector{1, 1, 1} * radius, centre + Vector{1, 1, 1} * radius};
  }
  std::optional<Hit> hit(const Ray &ray, double far) const override {
    const Vector offset = centre - ray.origin;
    const double along = offset.dot(ray.direction), square = along * along - offset.dot(offset) + radius * radius;
    const double distance = square < 0 ? far : along - std::sqrt(square);
    if (distance < 1e-6 || distance >= far) return {};
    const Vector point = ray.origin + ray.direction * distance;
    return Hit{distance, point, (point - centre).unit(), material.get()};
  }
};

// A tree of bounding boxes.
struct Branch : Shape {
  std::shared_ptr<Shape> left, right;
  static std::shared_ptr<Shape> of(std::vector<std::shared_ptr<Shape>> shapes, int axis = 0) {
    if (shapes.size() == 1) return shapes[0];
    std::stable_sort(shapes.begin(), shapes.end(), [=](auto &one, auto &other) { return one->box.low[axis] < other->box.low[axis]; });
    const auto middle = shapes.begin() + shapes.size() / 2;
    auto branch = std::make_shared<Branch>();
    branch->left = of({shapes.begin(), middle}, 2 - axis), branch->right = of({middle, shapes.end()}, 2 - axis);
    branch->box = branch->left->box.around(branch->right->box);
    return branch;
  }
  std::optional<Hit> hit(const Ray &ray, double far) const override {
    if (!box.meets(ray, far)) return {};
    const auto first = left->hit(ray, far), second = right->hit(ray, first ? first->distance : far);
    return second ? second : first;
  }
};

inline Vector light_along(Ray ray, const Shape &world, Chance &chance) {
  Vector kept{1, 1, 1};
  for (int bounce = 0; bounce < 8; bounce++) {
    const std::optional<Hit> hit = world.hit(ray, 1e9);
    if (!hit) return kept * (Vector{1, 1, 1} - Vector{0.6, 0.4, 0.05} * std::max(0.0, ray.direction.y + 0.2));
    kept = kept * hit->material->colour(hit->point);
    ray = {hit->point, hit->material->scatter(ray.direction, hit->normal, chance).unit()};
  }
  return {};
}
