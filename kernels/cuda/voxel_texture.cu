#include <utility>

#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/texture_3d.cuh"
#include "kernels/voxel_block.hpp"
#include "kernels/voxel_sampler.hpp"

namespace surfheat::cuda {
namespace {

/// Takes the whole image's indices.
template <class Voxel>
struct BlockReader {
  Texture3DReader<Voxel> texture;
  int3 first;

  __device__ Voxel operator()(int i, int j, int k) const {
    return texture(i - first.x, j - first.y, k - first.z);
  }
};

bool fits_a_texture(const cudaExtent& extent, std::size_t voxel_size) {
  int device = 0;
  check(cudaGetDevice(&device), "describing the GPU");
  const auto within = [&](std::size_t size, cudaDeviceAttr attribute) {
    int limit = 0;
    check(cudaDeviceGetAttribute(&limit, attribute, device), "describing the GPU");
    return std::cmp_less_equal(size, limit);
  };
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measuring its memory");
  // Half is left for the array's padding, and for the places.
  return within(extent.width, cudaDevAttrMaxTexture3DWidth) &&
         within(extent.height, cudaDevAttrMaxTexture3DHeight) &&
         within(extent.depth, cudaDevAttrMaxTexture3DDepth) &&
         extent.width * extent.height * extent.depth * voxel_size < free / 2;
}

template <class Voxel>
std::vector<double> sample_block(const Voxel* voxels, const VoxelQueries& queries) {
  const VoxelBlock block = block_read_by(queries);
  const cudaExtent extent = make_cudaExtent(block.size[0], block.size[1], block.size[2]);
  if (!fits_a_texture(extent, sizeof(Voxel))) {
    return cpu::sample(queries);
  }
  const std::size_t width = queries.size[0];
  const std::size_t height = queries.size[1];
  const int3 first{block.first[0], block.first[1], block.first[2]};
  const Texture3D<Voxel> texture(voxels + (first.z * height + first.y) * width + first.x, width,
                                 height, extent);
  const DeviceArray<Vec3> places(queries.places);
  DeviceArray<double> values(queries.places.size());
  const BlockReader<Voxel> fetch{texture.reader(), first};
  for_each(count_of(queries.places), VoxelSampler(queries, fetch, places.data(), values.data()));
  return values.read(queries.places.size());
}

}  // namespace

std::vector<double> sample(const VoxelQueries& queries) {
  if (queries.places.empty()) {
    return {};
  }
  return std::visit([&](const auto* voxels) { return sample_block(voxels, queries); },
                    queries.voxels);
}

}  // namespace surfheat::cuda
