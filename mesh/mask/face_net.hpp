#pragma once

#include <array>
#include <cstdint>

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

  /// Counter-clockwise from outside, starting along `axis + 1`. Along an axis that pins it, a node
  /// is its own neighbour on both sides, so that a rim is smoothed as a curve in its plane.
  struct alignas(16) Around {
    std::array<Index, 4> nodes;
  };

  Index size() const { return count_of(nodes); }

  Mirrored<Node> nodes;
  Mirrored<Around> neighbours;
};

SURFHEAT_ON_BOTH(FaceNet, face_net_of, const Staircase& staircase);

}  // namespace surfheat
