#include "kernels/cpu/cpu_device.hpp"

#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/cpu/host_octree.hpp"
#include "kernels/render/basic_renderer.hpp"

namespace surfheat::cpu {
namespace {

struct Processor {
  using Executor = CpuExecutor;
  using Tree = HostOctree;

  /// Many pixels share each search, since a core has no other way to share that work.
  static constexpr int tile_side = 4;

  template <class Functor>
  static void for_each(Index count, const Functor& functor) {
    constexpr std::size_t items_per_task = 128;
    parallel_for(count, functor, items_per_task);
  }
};

}  // namespace

std::unique_ptr<Renderer> make_renderer(Octree tree, Shading shading) {
  return std::make_unique<rendering::BasicRenderer<Processor>>(std::move(tree), shading);
}

}  // namespace surfheat::cpu
