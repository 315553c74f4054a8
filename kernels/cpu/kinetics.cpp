#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/kinetics/basic_kinetics.hpp"

namespace surfheat {

template std::unique_ptr<Kinetics> make_kinetics(DeviceState<CpuExecutor, double>&, int, Index);

}  // namespace surfheat
