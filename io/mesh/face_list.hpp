#pragma once

#include <span>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat {

/// Collects a file's polygons. Each has its triangles' numbers at once, though their shapes wait
/// for the points, which a file may list last.
class FaceList {
 public:
  void reserve(Index faces) { triangles_.reserve(faces); }

  /// Adds the n - 2 triangles of a polygon with n corners, or none if n < 3.
  void add_polygon(std::span<const Index> corners);
  void add_strip(std::span<const Index> corners);

  Index triangle_count() const { return count_of(triangles_); }

  /// Gives up the triangles. All the corners must be indices of `points`.
  std::vector<Triangle> triangulate(std::span<const Vec3> points) &&;

 private:
  struct Fan {
    Index first;
    Index count;
  };

  std::vector<Triangle> triangles_;
  std::vector<Fan> fans_;
};

/// Appends one item's values to `array` as often as it takes to have `items` items.
void extend_array(DataArray& array, std::span<const double> item, Index items);

}  // namespace surfheat
