#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "mesh/solid/convex_polygon.hpp"
#include "mesh/solid/surface_search.hpp"

namespace surfheat {

/// Where a triangle of a solid lies against another that faces it.
struct FaceOverlap {
  Index triangle = 0;
  Index other = 0;
  /// Of the first one's area.
  double share = 0;
};

/// What lies straight across from the `other` triangle, however far.
ConvexPolygon part_across_from(const std::array<Vec3, 3>& corners,
                               const std::array<Vec3, 3>& other);

/// For each of `triangles` in turn, its overlaps with those no farther than `gap(other)`, which is
/// at most `reach`, and negative for one that does not count.
std::vector<FaceOverlap> find_overlaps(const TriangleMesh& mesh, const SurfaceSearch& search,
                                       const std::vector<Index>& triangles, double reach,
                                       const std::function<double(Index, Index)>& gap);

/// Tells how near two bodies must be to touch: as near as rounding leaves them, or, where the
/// facets of two curved faces cut into each other, about as far as they do.
class TouchingDistances {
 public:
  /// Throws BadInput, with the place, if two bodies overlap by more than facets would.
  TouchingDistances(const TriangleMesh& mesh, std::span<const Index> body_of_triangle,
                    const SurfaceSearch& search, double rounding);

  double between(Index body, Index other) const;
  double greatest() const { return greatest_; }

 private:
  double rounding_;
  double greatest_;
  std::map<std::pair<Index, Index>, double> depths_;
};

}  // namespace surfheat
