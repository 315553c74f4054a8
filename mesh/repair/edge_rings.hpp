#pragma once

#include <algorithm>
#include <vector>

#include "mesh/mesh_view.hpp"

namespace surfheat {

/// Side 3 t + k of a mesh belongs to triangle t and faces its corner k. It runs from corner k + 1
/// to corner k + 2, as the triangle is wound.
SURFHEAT_HOST_DEVICE inline Edge side_ends(const Triangle& triangle, Index side) {
  return {triangle[(side + 1) % 3], triangle[(side + 2) % 3]};
}

inline Edge side_ends(const std::vector<Triangle>& triangles, Index side) {
  return side_ends(triangles[side / 3], side);
}

/// The side of the same triangle that comes `steps` later.
SURFHEAT_HOST_DEVICE inline Index turned(Index side, int steps) {
  return side - side % 3 + (side % 3 + steps) % 3;
}

/// The same for both directions of an edge.
SURFHEAT_HOST_DEVICE inline Edge undirected(const Edge& edge) {
  return {std::min(edge[0], edge[1]), std::max(edge[0], edge[1])};
}

/// Each side's `EdgeRings::next`. The triangles are in that processor's memory.
SURFHEAT_ON_BOTH(Mirrored<Index>, link_sides, Index vertex_count,
                 std::span<const Triangle> triangles);

/// The sides that lie on each edge, however many and however wound, linked in a ring in rising
/// order. No triangle may repeat a vertex.
class EdgeRings {
 public:
  EdgeRings(Index vertex_count, const std::vector<Triangle>& triangles)
      : next_(link_sides(CpuTag{}, vertex_count, triangles)) {}
  explicit EdgeRings(const MeshView& mesh)
      : next_(link_sides(mesh.processor, mesh.vertex_count,
                         std::span(mesh.triangles, mesh.triangle_count))) {}

  const Mirrored<Index>& links() const { return next_; }
  Index side_count() const { return count_of(next_); }
  Index next(Index side) const { return next_[side]; }

  /// True for exactly one side of each edge.
  bool stands_for_edge(Index side) const { return next_[side] <= side; }
  bool is_open(Index side) const { return next_[side] == side; }
  /// The other side of an edge that has exactly two, or else `no_index`.
  Index twin(Index side) const {
    return !is_open(side) && next_[next_[side]] == side ? next_[side] : no_index;
  }

  /// Calls `visit` with each side on the edge of `side`.
  template <class Visit>
  void around(Index side, const Visit& visit) const {
    visit(side);
    for (Index other = next_[side]; other != side; other = next_[other]) {
      visit(other);
    }
  }

 private:
  Mirrored<Index> next_;
};

}  // namespace surfheat
