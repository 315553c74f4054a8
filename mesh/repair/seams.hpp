#pragma once

#include "kernels/raw_vector.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {

/// Two vertices join if one of them seeks, and each is within the other's reach.
struct JoinSearch {
  Flags seeks;
  RawVector<double> reach;
};

/// Leaves real features alone, however small: only seams seek, and none reaches far along an edge,
/// or beyond `tolerance`. Each vertex counts as its `leader`.
JoinSearch seam_search(const TriangleMesh& mesh, const RawVector<Index>& leader, double tolerance);

}  // namespace surfheat
