#include "mesh.h"

#include <cstdlib>

double scale = 3;
Mesh::Mesh(int count) : values(count, 1), weights((double *)calloc(count, sizeof(double))), law(std::make_shared<Linear>()) { steps()++; }

void advance(Mesh &mesh) {
#pragma omp parallel for
  for (size_t i = 0; i < mesh.values.size(); i++) mesh.weights[i] = mesh.law->flux(mesh.values[i]) * steps();
}
