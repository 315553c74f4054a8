#include "analysis/surface_values.hpp"

#include <cmath>
#include <numeric>

#include "core/parallel.hpp"

namespace surfheat {

std::vector<double> scalars_of(DataArray array) {
  if (array.components == 1) {
    return std::move(array.values);
  }
  std::vector<double> lengths(array.values.size() / array.components);
  parallel_for(lengths.size(), [&](std::size_t i) {
    const double* vector = &array.values[i * array.components];
    lengths[i] = std::sqrt(std::inner_product(vector, vector + array.components, vector, 0.0));
  });
  return lengths;
}

void turn_vectors(DataArray& array, const CoordinateChange& change) {
  if (array.components != 3) {
    return;
  }
  parallel_for(array.values.size() / 3, [&](std::size_t i) {
    double* vector = &array.values[3 * i];
    const Vec3 turned = change.direction({vector[0], vector[1], vector[2]});
    for (int axis = 0; axis < 3; ++axis) {
      vector[axis] = turned[axis];
    }
  });
}

}  // namespace surfheat
