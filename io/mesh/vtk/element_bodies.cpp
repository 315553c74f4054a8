#include "io/mesh/vtk/element_bodies.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/errors.hpp"
#include "mesh/solid/bodies.hpp"

namespace surfheat {
namespace {

std::vector<const DataArray*> chosen_arrays(const std::vector<DataArray>& arrays,
                                            const MeshReadOptions& options) {
  std::vector<const DataArray*> chosen;
  for (const DataArray& array : arrays) {
    if (array.components == 1 && std::ranges::count(options.body_arrays, array.name) > 0) {
      chosen.push_back(&array);
    }
  }
  return chosen;
}

}  // namespace

std::vector<Index> number_bodies(const std::filesystem::path& file, Index elements,
                                 const std::function<Index(Index)>& group_of,
                                 const std::vector<DataArray>& arrays,
                                 const MeshReadOptions& options) {
  constexpr std::size_t most_bodies = 1000;
  const std::vector<const DataArray*> chosen = chosen_arrays(arrays, options);
  std::map<std::vector<double>, Index> numbers;
  std::vector<Index> bodies(elements, no_index);
  for (Index element = 0; element < elements; ++element) {
    std::vector<double> key{1.0 * group_of(element)};
    for (const DataArray* array : chosen) {
      key.push_back(std::isnan(array->values[element]) ? HUGE_VAL : array->values[element]);
    }
    if (key.front() != no_index) {
      bodies[element] = numbers.emplace(std::move(key), count_of(numbers)).first->second;
    }
    if (numbers.size() > most_bodies) {
      throw BadInput(file,
                     fmt::format("its groups and the arrays [{}] part it into more than {} "
                                 "materials. Give what varies smoothly as a formula or an image",
                                 fmt::join(options.body_arrays, ", "), most_bodies));
    }
  }
  return bodies;
}

std::vector<DataArray> inside_arrays(const std::vector<DataArray>& arrays,
                                     const std::vector<Index>& behind, std::size_t triangles,
                                     const MeshReadOptions& options) {
  std::vector<DataArray> inner;
  if (behind.size() < triangles || std::ranges::count(behind, no_index) > 0) {
    return inner;
  }
  for (const DataArray* array : chosen_arrays(arrays, options)) {
    inner.push_back({inside_array(array->name), std::vector<double>(triangles), 1, array->type});
    std::ranges::transform(behind, inner.back().values.begin(),
                           [&](Index element) { return array->values[element]; });
  }
  return inner;
}

}  // namespace surfheat
