#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/radiation/basic_irradiation.hpp"

namespace surfheat {
namespace {

constexpr int threads_per_block = 64;

/// Blocks are small, since one holds its place until its slowest ray has ended.
template <class Functor>
__global__ void __launch_bounds__(threads_per_block, 16)
    ray_kernel(Index count, const __grid_constant__ Functor functor) {
  if (const Index i = cuda::thread_index(); i < count) {
    functor(i);
  }
}

struct RayProcessor {
  using Executor = cuda::CudaExecutor;

  template <class Functor>
  static void for_each(Index count, const Functor& functor) {
    if (count > 0) {
      ray_kernel<<<(count - 1) / threads_per_block + 1, threads_per_block>>>(count, functor);
      cuda::check(cudaGetLastError(), "following radiation");
    }
  }
};

}  // namespace

std::unique_ptr<rays::RayCaster> cuda::make_ray_caster(const rays::RayTree& tree,
                                                       const rays::PatchTree& patches) {
  return std::make_unique<rays::BasicRayCaster<RayProcessor>>(tree, patches);
}

std::unique_ptr<Irradiation> make_irradiation(const cuda::CudaExecutor& /*executor*/,
                                              PackedPhysics& physics) {
  return std::make_unique<BasicIrradiation<RayProcessor>>(physics);
}

}  // namespace surfheat
