#include "mesh/mask/face_net.hpp"

#include "kernels/bulk/loops.hpp"

namespace surfheat {
namespace {

/// The vertices on the four bordering faces, and `no_index` beyond a rim. An edge leads to such a
/// face if it stays in one of the two planes that cut the vertex's own face in half.
SURFHEAT_HOST_DEVICE std::array<Index, 4> bordering_faces(const StaircaseView& staircase,
                                                          Index vertex) {
  // Slot 4 takes the other edges.
  std::array<Index, 5> found{no_index, no_index, no_index, no_index};
  const Site site = staircase.sites[vertex];
  const int first = (site.axis + 1) % 3;
  const int second = (site.axis + 2) % 3;
  const auto look_at = [&](Index other) {
    const std::array<int, 3>& there = staircase.sites[other].halves;
    const int u = std::min(std::max(there[first] - site.halves[first], -1), 1);
    const int v = std::min(std::max(there[second] - site.halves[second], -1), 1) * site.outward;
    // A hexadecimal digit for each pair of steps along the face's two axes, from (-1, -1) up.
    found[0x404143424U >> 4 * (3 * u + v + 4) & 7U] = other;
  };
  for (const Edge& far_edge : staircase.fans[vertex]) {
    look_at(far_edge[0]);
  }
  if ((found[0] | found[1] | found[2] | found[3]) < 0) {
    // One neighbour in an open fan starts no edge.
    for (const Edge& far_edge : staircase.fans[vertex]) {
      look_at(far_edge[1]);
    }
  }
  return {found[0], found[1], found[2], found[3]};
}

}  // namespace

FaceNet face_net_of(Here /*on*/, const Staircase& staircase) {
  const StaircaseView view = staircase.on(here);
  const Mirrored<Index> numbers = bulk::prefix_sums<Index>(
      staircase.size(), SURFHEAT_LAMBDA(Index vertex) { return !view.sites[vertex].is_hub(); });
  const Index size = numbers.back();
  FaceNet net{Mirrored<FaceNet::Node>(here, size), Mirrored<FaceNet::Around>(here, size)};
  const Index* const node_of = numbers.on(here);
  FaceNet::Node* const nodes = net.nodes.edit_on(here);
  FaceNet::Around* const neighbours = net.neighbours.edit_on(here);
  bulk::for_each(
      staircase.size(), SURFHEAT_LAMBDA(Index vertex) {
        if (view.sites[vertex].is_hub()) {
          return;
        }
        const Index index = node_of[vertex];
        FaceNet::Node node{vertex, view.sites[vertex].axis, view.sites[vertex].outward};
        const std::array<Index, 4> around = bordering_faces(view, vertex);
        for (int slot = 0; slot < 4; ++slot) {
          node.pinned[slot % 2] = around[slot] == no_index || around[slot ^ 2] == no_index;
          neighbours[index].nodes[slot] = node.pinned[slot % 2] ? index : node_of[around[slot]];
        }
        nodes[index] = node;
      });
  return net;
}

}  // namespace surfheat
