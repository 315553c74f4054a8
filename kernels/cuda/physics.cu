#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/cuda/tile_kernel.cuh"
#include "kernels/physics/basic_physics.hpp"

namespace surfheat {

template std::unique_ptr<Physics> make_physics(DeviceState<cuda::CudaExecutor, float>&,
                                               PackedPhysics);
template std::unique_ptr<Physics> make_physics(DeviceState<cuda::CudaExecutor, double>&,
                                               PackedPhysics);

}  // namespace surfheat
