#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/physics/basic_physics.hpp"

namespace surfheat {

template std::unique_ptr<Physics> make_physics(DeviceState<cuda::CudaExecutor, float>&,
                                               const PackedPhysics&);
template std::unique_ptr<Physics> make_physics(DeviceState<cuda::CudaExecutor, double>&,
                                               const PackedPhysics&);

}  // namespace surfheat
