#include "mesh/mask/face_net.hpp"

namespace surfheat {
namespace {

/// The vertices on the four bordering faces, and `no_index` beyond a rim. An edge leads to such a
/// face if it stays in one of the two planes that cut the vertex's own face in half.
std::array<Index, 4> bordering_faces(const Staircase& staircase, Index vertex,
                                     const VoxelFace& face) {
  std::array<Index, 4> found{no_index, no_index, no_index, no_index};
  const int first = (face.axis + 1) % 3;
  const int second = (face.axis + 2) % 3;
  for (const Edge& far_edge : staircase.fans[vertex]) {
    for (const Index other : far_edge) {
      const double u = staircase.points[other][first] - staircase.points[vertex][first];
      const double v = staircase.points[other][second] - staircase.points[vertex][second];
      if (v == 0) {
        found[u > 0 ? 0 : 2] = other;
      } else if (u == 0) {
        found[v * face.outward > 0 ? 1 : 3] = other;
      }
    }
  }
  return found;
}

}  // namespace

FaceNet::FaceNet(const Staircase& staircase) {
  std::vector<Index> node_of(staircase.points.size(), no_index);
  nodes.reserve(staircase.points.size());
  for (Index vertex = 0; vertex < count_of(node_of); ++vertex) {
    if (!is_hub(staircase.points[vertex])) {
      node_of[vertex] = size();
      nodes.push_back({vertex});
    }
  }
  neighbours.resize(nodes.size());
  parallel_for(size(), [&](Index index) {
    Node& node = nodes[index];
    const VoxelFace face = face_at(staircase.mask, staircase.points[node.vertex]);
    node.axis = static_cast<std::uint8_t>(face.axis);
    node.outward = static_cast<std::int8_t>(face.outward);
    const std::array<Index, 4> around = bordering_faces(staircase, node.vertex, face);
    for (int side = 0; side < 2; ++side) {
      node.pinned[side] = around[side] == no_index || around[side + 2] == no_index;
      for (const int slot : {side, side + 2}) {
        neighbours[index][slot] = node.pinned[side] ? index : node_of[around[slot]];
      }
    }
  });
}

}  // namespace surfheat
