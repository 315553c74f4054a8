#pragma once

#include <map>

#include "sim/formulas/tree.hpp"
#include "sim/regions/edge_table.hpp"

namespace surfheat::region {

/// Which of some triangles or edges lie in a region.
struct Items {
  /// For one that the outline crosses, this goes by its centroid or by its ends.
  BoolArray flags;
  /// For each that it may cross, a condition on position and normal that holds on the part inside.
  std::map<Index, Bytecode> crossed{};

  Items& operator|=(const Items& other);
  Items& operator&=(const Items& other);
  Items operator!() const;
};

/// A region on a clean mesh and on an EdgeTable, in the form in which regions combine.
struct Members {
  Items triangles;
  /// Of its faces. The ends of `edges` belong to the region too.
  BoolArray vertices;
  /// Those of `vertices` that it has in their own right, and not as corners of its triangles.
  BoolArray own_vertices;
  Items edges;
  /// `edges`, and those that lie in its faces.
  Items covered_edges;
  /// Whether labels at points have a part in it, and so its outline is only as fine as they are.
  bool is_sampled = false;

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

/// `vertices`, and the ends of the flagged edges.
BoolArray with_ends(BoolArray vertices, const BoolArray& edges, const EdgeTable& table);

}  // namespace surfheat::region
