#pragma once

#include <array>
#include <cstdint>

#include "core/raw_vector.hpp"
#include "mesh/mask/staircase.hpp"

namespace surfheat {

/// The face vertices of a staircase, each joined to those of the four voxel faces that border its
/// own. Unlike the triangles, this net is the same however the image's axes are ordered or flipped.
struct FaceNet {
  struct Node {
    Index vertex = 0;
    /// As in Site.
    std::uint8_t axis = 0;
    std::int8_t outward = 1;
    /// Whether a rim pins the node along `axis + 1`, and along `axis + 2`.
    std::array<bool, 2> pinned{};
  };

  explicit FaceNet(const Staircase& staircase);

  Index size() const { return count_of(nodes); }

  /// Replaces each value by the mean of itself and its neighbours, `passes` times.
  template <class Value>
  void blur(int passes, RawVector<Value>& values, RawVector<Value>& scratch) const {
    for (int pass = 0; pass < passes; ++pass) {
      parallel_for(size(), [&](Index node) {
        const auto [a, b, c, d] = neighbours[node];
        scratch[node] = 0.2F * (values[node] + (values[a] + values[c]) + (values[b] + values[d]));
      });
      values.swap(scratch);
    }
  }

  RawVector<Node> nodes;
  /// Counter-clockwise from outside, starting along `axis + 1`. Along an axis that pins it, a node
  /// is its own neighbour on both sides, so that a rim is smoothed as a curve in its plane.
  RawVector<std::array<Index, 4>> neighbours;
};

}  // namespace surfheat
