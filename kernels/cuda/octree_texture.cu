#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/octree_texture.cuh"
#include "kernels/nearest_point.hpp"

namespace surfheat::cuda {
namespace {

constexpr std::size_t across = pool::texels_across;

}  // namespace

OctreeTexture::OctreeTexture(const Octree& tree)
    : pool_(tree.texels.on(GpuTag{}), across, across,
            {across, across, tree.texels.size() / (across * across)}),
      triangles_(tree.triangles),
      coordinates_(tree.coordinates),
      centre_(tree.centre),
      node_boxes_(tree.node_boxes),
      leaf_boxes_(tree.leaf_boxes),
      leaf_starts_(tree.leaf_starts) {}

RawVector<SurfacePoint> OctreeTexture::find_nearest(const std::vector<Vec3>& queries,
                                                    double max_distance) const {
  RawVector<SurfacePoint> result;
  if (!queries.empty()) {
    const DeviceArray<Vec3> points(queries);
    DeviceArray<SurfacePoint> found(queries.size());
    for_each(count_of(queries),
             FindNearestPoints<View>{view(), points.data(), max_distance, found.data()});
    found.on_host(queries.size(), result);
  }
  return result;
}

std::unique_ptr<LoadedOctree> load(const Octree& tree) {
  return std::make_unique<OctreeTexture>(tree);
}

}  // namespace surfheat::cuda
