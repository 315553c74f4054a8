#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/cuda/octree_texture.cuh"
#include "kernels/render/basic_renderer.hpp"

namespace surfheat::cuda {
namespace {

constexpr int threads_per_block = 128;

/// Casting mostly waits for fetches, so registers are rationed to let more warps run at once.
template <class Functor>
__global__ void __launch_bounds__(threads_per_block, 5)
    render_kernel(Index count, const __grid_constant__ Functor functor) {
  if (const Index i = thread_index(); i < count) {
    functor(i);
  }
}

struct Processor {
  using Executor = CudaExecutor;
  using Tree = OctreeTexture;

  static constexpr int tile_side = 1;

  template <class Functor>
  static void for_each(Index count, const Functor& functor) {
    render_kernel<<<(count - 1) / threads_per_block + 1, threads_per_block>>>(count, functor);
    check(cudaGetLastError(), "rendering");
  }
};

}  // namespace

std::unique_ptr<Renderer> make_renderer(Octree tree, Shading shading) {
  return std::make_unique<rendering::BasicRenderer<Processor>>(std::move(tree), shading);
}

}  // namespace surfheat::cuda
