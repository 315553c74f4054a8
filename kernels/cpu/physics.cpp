#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/cpu/loaded_patches.hpp"
#include "kernels/physics/basic_physics.hpp"

namespace surfheat {

template std::unique_ptr<Physics> make_physics(DeviceState<CpuExecutor, float>&, PackedPhysics);
template std::unique_ptr<Physics> make_physics(DeviceState<CpuExecutor, double>&, PackedPhysics);

}  // namespace surfheat
