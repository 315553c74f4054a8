#include "kernels/cpu/outflow_loops.hpp"
#include "kernels/multigrid/solver.hpp"

namespace surfheat {

template std::unique_ptr<LinearSolver> make_linear_solver(DeviceState<CpuExecutor, float>&);
template std::unique_ptr<LinearSolver> make_linear_solver(DeviceState<CpuExecutor, double>&);

}  // namespace surfheat
