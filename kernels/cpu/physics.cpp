#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/physics/basic_physics.hpp"

namespace surfheat {

template std::unique_ptr<Physics> make_physics(DeviceState<CpuExecutor, float>&,
                                               const PackedPhysics&);
template std::unique_ptr<Physics> make_physics(DeviceState<CpuExecutor, double>&,
                                               const PackedPhysics&);

}  // namespace surfheat
