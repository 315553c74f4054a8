#pragma once

#include <span>
#include <vector>

#include "mesh/refinement/editable_mesh.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// The components of one item.
inline std::span<const double> values_of(const DataArray& array, Index item) {
  const std::size_t size = array.components;
  return std::span(array.values).subspan(item * size, size);
}

/// Item i of each array becomes what item `source[i]` was.
void gather(std::vector<DataArray>& arrays, const std::vector<Index>& source);

/// Triangle i gets the cell values and the groups of triangle `source[i]`, of `old_count` in all.
void inherit_triangle_data(Surface& surface, Index old_count, const std::vector<Index>& source);

/// Appends the values at the new vertices, rounded to each array's type.
void interpolate_point_arrays(std::vector<DataArray>& arrays, const EditableMesh& fine);

/// Replaces each edge by its pieces, in its own direction.
void split_group_edges(std::vector<Group>& groups, const std::vector<Split>& splits);

}  // namespace surfheat
