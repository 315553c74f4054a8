#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/radiation/basic_irradiation.hpp"

namespace surfheat {
namespace {

struct RayProcessor {
  using Executor = CpuExecutor;

  template <class Functor>
  static void for_each(Index count, const Functor& functor) {
    constexpr std::size_t items_per_task = 512;
    parallel_for(count, functor, items_per_task);
  }
};

}  // namespace

std::unique_ptr<rays::RayCaster> cpu::make_ray_caster(const rays::RayTree& tree,
                                                      const rays::PatchTree& patches) {
  return std::make_unique<rays::BasicRayCaster<RayProcessor>>(tree, patches);
}

std::unique_ptr<Irradiation> make_irradiation(const CpuExecutor& /*executor*/,
                                              PackedPhysics& physics) {
  return std::make_unique<BasicIrradiation<RayProcessor>>(physics);
}

}  // namespace surfheat
