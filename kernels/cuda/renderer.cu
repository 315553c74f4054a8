#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/cuda/octree_texture.cuh"
#include "kernels/render/basic_renderer.hpp"

namespace surfheat::cuda {
namespace {

struct Processor {
  using Executor = CudaExecutor;
  using Tree = OctreeTexture;

  static constexpr int tile_side = 1;

  template <class Functor>
  static void for_each(Index count, const Functor& functor) {
    cuda::for_each(count, functor);
  }
};

}  // namespace

std::unique_ptr<Renderer> make_renderer(Octree tree, Shading shading) {
  return std::make_unique<render::BasicRenderer<Processor>>(std::move(tree), shading);
}

}  // namespace surfheat::cuda
