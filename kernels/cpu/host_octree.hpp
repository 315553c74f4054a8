#pragma once

#include <utility>

#include "kernels/loaded_octree.hpp"
#include "kernels/octree.hpp"

namespace surfheat::cpu {

struct PoolReader {
  const pool::Texel* texels;

  pool::Texel operator[](const pool::Place& place) const { return texels[pool::offset_of(place)]; }
};

/// An Octree in the host's memory.
class HostOctree final : public LoadedOctree {
 public:
  using View = OctreeView<PoolReader, const OctreeTriangle*, const double*>;

  explicit HostOctree(Octree tree) : tree_(std::move(tree)) {}

  View view() const {
    return {
        {tree_.texels.data()},   tree_.triangles.data(),  tree_.coordinates.data(), tree_.centre,
        tree_.node_boxes.data(), tree_.leaf_boxes.data(), tree_.leaf_starts.data()};
  }

 private:
  RawVector<SurfacePoint> find_nearest(const std::vector<Vec3>& queries,
                                       double max_distance) const override;

  Octree tree_;
};

}  // namespace surfheat::cpu
