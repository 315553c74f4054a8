#pragma once

#include <span>
#include <vector>

#include "core/buckets.hpp"
#include "mesh/intrinsic_triangle.hpp"

namespace surfheat {

struct Neighbour {
  Index vertex = 0;
  double weight = 0;
};

using IntrinsicTriangles = Mirrored<IntrinsicTriangle>;

/// A number for each triangle, or one for all, in a processor's memory.
struct TriangleFactors {
  const double* values;
  bool is_uniform;

  SURFHEAT_HOST_DEVICE double operator[](Index i) const { return values[is_uniform ? 0 : i]; }
};

/// The triangles around each vertex, from which each vertex can gather its sums on its own. A
/// vertex may stand at several corners of one triangle.
struct Stars {
  Mirrored<double> areas;
  /// At each vertex, the corners of the triangles with area, rising: 3 t + k is corner k of t.
  Buckets<Index> corners;
};

SURFHEAT_ON_BOTH(Mirrored<double>, intrinsic_areas, const IntrinsicTriangles& triangles);

SURFHEAT_ON_BOTH(Stars, stars_of, Index vertex_count, const IntrinsicTriangles& triangles,
                 Mirrored<double> areas);

/// At each vertex, a third of the area of each of its triangles, times that one's density. There is
/// one density for all triangles, or one for each.
SURFHEAT_ON_BOTH(Mirrored<double>, lumped_areas, const Stars& stars,
                 std::span<const double> densities);

/// As `CotangentOperator::neighbours`. `factors` multiply the weights, and are given as densities
/// are.
SURFHEAT_ON_BOTH(Buckets<Neighbour>, cotangent_weights, const IntrinsicTriangles& triangles,
                 const Stars& stars, std::span<const double> factors);

/// Sets negative weights to zero, but for those between two `is_held` vertices that are more than
/// rounding. `is_held` may be empty.
SURFHEAT_ON_BOTH(void, settle_signs, Buckets<Neighbour>& weights, std::span<const bool> is_held);

/// The lists of those vertices alone, in their order.
SURFHEAT_ON_BOTH(Buckets<Neighbour>, neighbours_of, const Buckets<Neighbour>& all,
                 std::span<const Index> vertices);

}  // namespace surfheat
