// Writes a picture in the PPM format. The arguments are its width and the number of samples for each pixel.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "scene.h"

std::shared_ptr<Shape> make_world() {
  std::vector<std::shared_ptr<Shape>> shapes = {
      std::make_shared<Sphere>(Vector{0, -1000, 0}, 1000, std::make_shared<Tiled>(Vector{0.8, 0.8, 0.75})),
      std::make_shared<Sphere>(Vector{-2.2, 1, 7}, 1, std::make_shared<Matte>(Vector{0.8, 0.25, 0.15})),
      std::make_shared<Sphere>(Vector{0, 1, 7.5}, 1, std::make_shared<Metal>(Vector{0.9, 0.9, 0.9}, 0)),
      std::make_shared<Sphere>(Vector{2.2, 1, 7}, 1, std::make_shared<Metal>(Vector{0.9, 0.7, 0.3}, 0.25))};
  Chance chance{7};
  for (int place = 0; place < 36; place++) {
    const Vector tint{chance.next(), chance.next(), chance.next()};
    const Vector centre{place % 12 * 0.7 - 4 + 0.3 * chance.next(), 0.16, 3.6 + place / 12 * 0.8 + 0.4 * chance.next()};
    shapes.push_back(std::make_shared<Sphere>(centre, 0.17, place % 4 ? std::make_shared<Matte>(tint) : std::make_shared<Metal>(tint, 0.1)));
  }
  return Branch::of(shapes);
}

Vector pixel(const Shape &world, int row, int column, int width, int samples) {
  Chance chance{std::uint32_t(row * width + column) * 2654435761u};
  chance.state ^= chance.state >> 15, chance.state *= 2246822519u;
  Vector sum{};
  for (int sample = 0; sample < samples; sample++) {
    const Vector direction{(column + chance.next()) / width - 0.5, 0.07 - (row + chance.next()) / width, 0.85};
    sum = sum + light_along({{0, 1.8, 0}, direction.unit()}, world, chance);
  }
  return sum * (1.0 / samples);
}

int main(int count, char **arguments) {
  const int width = count > 1 ? std::atoi(arguments[1]) : 640, height = width * 2 / 5, samples = count > 2 ? std::atoi(arguments[2]) : 64;
  const std::shared_ptr<Shape> world = make_world();
  std::vector<Vector> image(width * height);
  const auto start = std::chrono::steady_clock::now();

#pragma hdpp kernel for collapse(2)
  for (int row = 0; row < height; row++)
    for (int column = 0; column < width; column++) image[row * width + column] = pixel(*world, row, column, width, samples);

  std::fprintf(stderr, "%.3f s\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  std::printf("P6 %d %d 255\n", width, height);
  for (const Vector &colour : image)
    for (int axis = 0; axis < 3; axis++) std::putchar(int(255.9 * std::sqrt(std::min(colour[axis], 1.0))));
}
