#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/kinetics/basic_kinetics.hpp"

namespace surfheat {

template std::unique_ptr<Kinetics> make_kinetics(DeviceState<cuda::CudaExecutor, double>&, int,
                                                 Index);

}  // namespace surfheat
