#pragma once

#include "kernels/cuda/texture_3d.cuh"
#include "kernels/loaded_octree.hpp"
#include "kernels/octree.hpp"

namespace surfheat::cuda {

struct PoolReader {
  Texture3DReader<pool::Texel> texture;

  __device__ pool::Texel operator[](const pool::Place& place) const {
    return texture(place.x, place.y, place.z);
  }
};

/// An Octree in the GPU's memory: the pool as a 3D texture, triangles and coordinates as 2D ones.
class OctreeTexture final : public LoadedOctree {
 public:
  using View = OctreeView<PoolReader, TextureReader<OctreeTriangle>, TextureReader<double>>;

  explicit OctreeTexture(const Octree& tree);

  View view() const {
    return {{pool_.reader()},   TextureReader(triangles_), TextureReader(coordinates_), centre_,
            node_boxes_.data(), leaf_boxes_.data(),        leaf_starts_.data()};
  }

 private:
  RawVector<SurfacePoint> find_nearest(const std::vector<Vec3>& queries,
                                       double max_distance) const override;

  Texture3D<pool::Texel> pool_;
  Texture2D<OctreeTriangle> triangles_;
  Texture2D<double> coordinates_;
  Vec3 centre_;
  DeviceArray<OctreeBox> node_boxes_;
  DeviceArray<OctreeBox> leaf_boxes_;
  DeviceArray<Index> leaf_starts_;
};

}  // namespace surfheat::cuda
