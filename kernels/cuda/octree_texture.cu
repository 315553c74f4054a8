#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/texture.cuh"
#include "kernels/nearest_point.hpp"

namespace surfheat::cuda {
namespace {

struct PoolReader {
  cudaTextureObject_t texture;

  __device__ pool::Texel operator[](const pool::Place& place) const {
    return tex3D<pool::Texel>(texture, static_cast<float>(place.x) + 0.5F,
                              static_cast<float>(place.y) + 0.5F,
                              static_cast<float>(place.z) + 0.5F);
  }
};

/// The indirection pool as a 3D texture, over a CUDA array.
class PoolTexture {
 public:
  explicit PoolTexture(const std::vector<pool::Texel>& texels)
      : array_(upload(texels)), texture_(describe(array_.get())) {}

  PoolReader reader() const { return {texture_.handle()}; }

 private:
  struct Release {
    void operator()(cudaArray* array) const { cudaFreeArray(array); }
  };
  using Array = std::unique_ptr<cudaArray, Release>;

  static Array upload(const std::vector<pool::Texel>& texels) {
    constexpr std::size_t across = pool::texels_across;
    const cudaExtent extent{across, across, texels.size() / (across * across)};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<pool::Texel>();
    cudaArray* memory = nullptr;
    check(cudaMalloc3DArray(&memory, &format, extent), "allocating the octree's pool");
    Array array(memory);

    cudaMemcpy3DParms copy{};
    // CUDA's description has no const form; the copy only reads.
    copy.srcPtr = {const_cast<pool::Texel*>(texels.data()), across * sizeof(pool::Texel), across,
                   across};
    copy.dstArray = memory;
    copy.extent = extent;
    copy.kind = cudaMemcpyHostToDevice;
    check(cudaMemcpy3D(&copy), "copying the octree's pool");
    return array;
  }

  static cudaResourceDesc describe(cudaArray* array) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
  }

  Array array_;
  TextureObject texture_;
};

/// An Octree in the GPU's memory.
class OctreeTexture {
 public:
  using View = OctreeView<PoolReader, TextureReader<OctreeTriangle>, TextureReader<double>>;

  explicit OctreeTexture(const Octree& tree)
      : pool_(tree.texels),
        triangles_(tree.triangles),
        coordinates_(tree.coordinates),
        centre_(tree.centre),
        node_boxes_(tree.node_boxes),
        leaf_boxes_(tree.leaf_boxes),
        leaf_starts_(tree.leaf_starts) {}

  View view() const {
    return {pool_.reader(),     TextureReader(triangles_), TextureReader(coordinates_), centre_,
            node_boxes_.data(), leaf_boxes_.data(),        leaf_starts_.data()};
  }

 private:
  PoolTexture pool_;
  Texture2D<OctreeTriangle> triangles_;
  Texture2D<double> coordinates_;
  Vec3 centre_;
  DeviceArray<OctreeBox> node_boxes_;
  DeviceArray<OctreeBox> leaf_boxes_;
  DeviceArray<Index> leaf_starts_;
};

}  // namespace

std::vector<SurfacePoint> nearest_points(const Octree& tree, const std::vector<Vec3>& queries) {
  if (queries.empty()) {
    return {};
  }
  const OctreeTexture texture(tree);
  const DeviceArray<Vec3> points(queries);
  DeviceArray<SurfacePoint> found(queries.size());
  for_each(count_of(queries),
           FindNearestPoints<OctreeTexture::View>{texture.view(), points.data(), found.data()});
  return found.read(queries.size());
}

}  // namespace surfheat::cuda
