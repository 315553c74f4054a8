#pragma once

#include "sim/regions/edge_table.hpp"
#include "sim/regions/selection.hpp"

namespace surfheat::region {

/// A region as flags on a clean mesh and on an EdgeTable: the form in which regions combine.
struct Members {
  Flags triangles;
  /// Of its faces. The ends of `edges` belong to the region too.
  Flags vertices;
  /// Those of `vertices` that it has in their own right, and not as corners of its triangles.
  Flags own_vertices;
  Flags edges;
  /// `edges`, and those that lie in its faces.
  Flags covered_edges;

  bool empty() const;
};

/// A region of nothing.
Members no_members(const TriangleMesh& mesh, const EdgeTable& table);

void unite(Members& members, const Members& other);

/// Edges stay where the other region covers them.
void intersect(Members& members, const Members& other);

/// Edges that stay keep their ends. Triangles that stay keep the corners that `other` has only as
/// corners, so all but one group is the same as the other groups together.
void subtract(Members& members, const Members& other, const TriangleMesh& mesh,
              const EdgeTable& table);

Region to_region(const Members& members, const EdgeTable& table);

}  // namespace surfheat::region
