#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "io/mesh/read_options.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// For each element of a volume mesh, its body, from 0. `group_of(element)` is `no_index` for one
/// that has no volume, and so is its body. Throws BadInput if the bodies are too many.
std::vector<Index> number_bodies(const std::filesystem::path& file, Index elements,
                                 const std::function<Index(Index)>& group_of,
                                 const std::vector<DataArray>& arrays,
                                 const MeshReadOptions& options);

/// Each of the options' arrays as an `inside_array`. `behind` has the element that each triangle
/// bounds; without one for every triangle, there are none.
std::vector<DataArray> inside_arrays(const std::vector<DataArray>& arrays,
                                     const std::vector<Index>& behind, std::size_t triangles,
                                     const MeshReadOptions& options);

}  // namespace surfheat
