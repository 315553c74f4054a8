#pragma once

#include <string>

#include "kernels/cpu/host_array.hpp"
#include "kernels/stage.hpp"

namespace surfheat::cpu {

template <class Real>
using HostMatrix = StageMatrix<HostArray<Index>, HostArray<Real>>;

/// One stage on all threads, with the widest SIMD instructions that this CPU has. Each row is
/// summed in the same order whatever the thread count and the vector width.
void run_stage(const HostMatrix<float>& matrix, const BasicStage<float>& stage,
               const StageFields<HostArray<float>>& fields);
void run_stage(const HostMatrix<double>& matrix, const BasicStage<double>& stage,
               const StageFields<HostArray<double>>& fields);

/// The instruction set that `run_stage` uses here, such as "AVX2".
std::string instruction_set();

}  // namespace surfheat::cpu
