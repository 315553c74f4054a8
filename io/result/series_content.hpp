#pragma once

#include <H5Cpp.h>

#include <functional>
#include <vector>

#include "io/mesh/vtk/array_source.hpp"

namespace surfheat {

/// What all frames of a .vtkhdf share: a surface, whose fields are at its points, or a solid's
/// hexahedra, which have them in their cells. Whatever it was made from must outlive it.
struct SeriesContent {
  bool is_volume = false;
  std::size_t points = 0;
  std::size_t cells = 0;
  std::vector<vtk::ArraySource> point_arrays;
  std::vector<vtk::ArraySource> cell_arrays;
  vtk::FieldData fields;
  /// Makes the group VTKHDF, with empty groups for its arrays.
  std::function<H5::Group(const H5::Group& file)> write_mesh;

  std::size_t field_rows() const { return is_volume ? cells : points; }
};

}  // namespace surfheat
