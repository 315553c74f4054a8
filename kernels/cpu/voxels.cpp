#include "kernels/cpu/cpu_device.hpp"

#include "kernels/voxel_sampler.hpp"

namespace surfheat::cpu {

std::vector<double> sample(const VoxelQueries& queries) {
  std::vector<double> values(queries.places.size());
  const std::size_t width = queries.size[0];
  const std::size_t height = queries.size[1];
  std::visit(
      [&](const auto* voxels) {
        const auto fetch = [=](int i, int j, int k) {
          return voxels[(k * height + j) * width + i];
        };
        parallel_for(count_of(values),
                     VoxelSampler(queries, fetch, queries.places.data(), values.data()));
      },
      queries.voxels);
  return values;
}

}  // namespace surfheat::cpu
