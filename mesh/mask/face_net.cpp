#include "mesh/mask/face_net.hpp"

#include "core/parallel_scan.hpp"

namespace surfheat {
namespace {

/// The vertices on the four bordering faces, and `no_index` beyond a rim. An edge leads to such a
/// face if it stays in one of the two planes that cut the vertex's own face in half.
std::array<Index, 4> bordering_faces(const Staircase& staircase, Index vertex) {
  // By an edge's steps along the face's two axes, each -1, 0 or 1 half voxel. Slot 4 takes the
  // rest.
  static constexpr std::array<std::array<int, 3>, 3> slots{{{4, 2, 4}, {3, 4, 1}, {4, 0, 4}}};
  std::array<Index, 5> found{no_index, no_index, no_index, no_index};
  const Site& site = staircase.sites[vertex];
  const int first = (site.axis + 1) % 3;
  const int second = (site.axis + 2) % 3;
  const auto look_at = [&](Index other) {
    const std::array<int, 3>& there = staircase.sites[other].halves;
    const int u = std::clamp(there[first] - site.halves[first], -1, 1);
    const int v = std::clamp(there[second] - site.halves[second], -1, 1);
    found[slots[u + 1][v * site.outward + 1]] = other;
  };
  for (const Edge& far_edge : staircase.fans[vertex]) {
    look_at(far_edge[0]);
  }
  if (std::min({found[0], found[1], found[2], found[3]}) == no_index) {
    // One neighbour in an open fan starts no edge.
    for (const Edge& far_edge : staircase.fans[vertex]) {
      look_at(far_edge[1]);
    }
  }
  return {found[0], found[1], found[2], found[3]};
}

}  // namespace

FaceNet::FaceNet(const Staircase& staircase) {
  const RawVector<Site>& sites = staircase.sites;
  const auto node_of =
      prefix_sums<Index>(count_of(sites), [&](Index vertex) { return !sites[vertex].is_hub(); });
  nodes.resize(node_of.back());
  neighbours.resize(nodes.size());
  parallel_for(count_of(sites), [&](Index vertex) {
    if (sites[vertex].is_hub()) {
      return;
    }
    const Index index = node_of[vertex];
    Node node{vertex, sites[vertex].axis, sites[vertex].outward};
    const std::array<Index, 4> around = bordering_faces(staircase, vertex);
    for (int side = 0; side < 2; ++side) {
      node.pinned[side] = around[side] == no_index || around[side + 2] == no_index;
      for (const int slot : {side, side + 2}) {
        neighbours[index][slot] = node.pinned[side] ? index : node_of[around[slot]];
      }
    }
    nodes[index] = node;
  });
}

}  // namespace surfheat
