#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/multigrid/solver.hpp"

namespace surfheat {

template std::unique_ptr<LinearSolver> make_linear_solver(DeviceState<cuda::CudaExecutor, float>&);
template std::unique_ptr<LinearSolver> make_linear_solver(DeviceState<cuda::CudaExecutor, double>&);

}  // namespace surfheat
