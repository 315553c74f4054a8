#pragma once

#include <vector>

#include "kernels/rays/diffuse_rays.hpp"

namespace surfheat::rays {

/// A node of a k-d tree that parts faces into patches, by place and by normal.
struct PatchNode {
  static constexpr int leaf = -1;

  /// 0 to 2 for a coordinate, and 3 to 5 for a part of the normal.
  int axis = leaf;
  float level = 0;
  /// The child below `level`, which the other follows. In a leaf, the patch.
  Index next = 0;
};

struct PatchTree {
  std::vector<PatchNode> nodes;
  /// By face: a node that holds all of it, or `no_index` for a face within a solid.
  RawVector<Index> node_of_face;
};

SURFHEAT_HOST_DEVICE inline Index leaf_at(const PatchNode* nodes, Index node, const Float3& point,
                                          const Float3& normal) {
  for (PatchNode here = nodes[node]; here.axis != PatchNode::leaf; here = nodes[node]) {
    node = here.next +
           ((here.axis < 3 ? point[here.axis] : normal[here.axis - 3]) < here.level ? 0 : 1);
  }
  return node;
}

/// Where a ray ends, if not on a patch or a face.
inline constexpr Index in_the_sky = -1;
inline constexpr Index in_a_solid = -2;

/// A RayTree in a Device's memory.
class RayCaster {
 public:
  virtual ~RayCaster() = default;

  /// They must last until their rays are cast.
  virtual void load(const Emitters& emitters) = 0;
  /// Casts all their rays. It need not wait for the processor.
  virtual void cast() = 0;
  virtual void wait() = 0;
  /// For each of those rays, the patch that it ends on, or the face if there are no patches. It is
  /// valid until the next cast.
  virtual const Index* targets() = 0;
};

}  // namespace surfheat::rays
