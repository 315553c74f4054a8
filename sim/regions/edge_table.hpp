#pragma once

#include <vector>

#include "mesh/repair/clean_mesh.hpp"
#include "mesh/sides.hpp"
#include "sim/regions/names.hpp"

namespace surfheat::region {

/// The few edges of a clean mesh that some regions can hold: those of the groups and rims that they
/// name, and the open edges if they need them. They are sorted, each with one of its triangles.
struct EdgeTable {
  std::vector<Side> sides;
  BoolArray is_open;

  Index size() const { return count_of(sides); }
  /// The place of an edge whose lower vertex is first, or `no_index`.
  Index find(const Edge& edge) const;
};

/// For the regions `names`, which include their ingredients.
EdgeTable list_edges(const Problem& problem, const Names& names, const Surface& surface,
                     const CleanMesh& clean);

/// Marks the open edges that hang together with the one nearest to `point`.
BoolArray nearest_loop(const EdgeTable& table, const TriangleMesh& mesh, const Vec3& point);

}  // namespace surfheat::region
