#include <algorithm>

#include "kernels/cuda/gpu_facts.cuh"
#include "kernels/cuda/patch_kernel.cuh"
#include "kernels/cuda/patch_launcher.cuh"

namespace surfheat::cuda {
namespace {

template <class Real>
auto kernel_for(StageTerms terms, bool has_hubs) {
  if (has_hubs) {
    return patch_kernel<Real, StageTerms::loaded, true>;
  }
  if (terms == StageTerms::loaded) {
    return patch_kernel<Real, StageTerms::loaded, false>;
  }
  return terms == StageTerms::recurrence ? patch_kernel<Real, StageTerms::recurrence, false>
                                         : patch_kernel<Real, StageTerms::euler, false>;
}

}  // namespace

PatchLauncher::PatchLauncher()
    : multiprocessors_(attribute(cudaDevAttrMultiProcessorCount)),
      shared_memory_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) {}

template <class Real>
PatchBudget PatchLauncher::budget() const {
  // A fifth more slots than stepped rows, and a wide column for most slices, suit ordinary meshes.
  const auto extent_of = [](Index slices) {
    return PatchExtent{slices * slice_rows, (slices + slices / 5 + 2) * slice_rows, slices * 2 / 3};
  };
  Index slices = slices_per_warp<Real> * patch_warps;
  while (PatchMemory(extent_of(slices), StageTerms::loaded, sizeof(Real)).size > shared_memory_) {
    --slices;
  }

  // Fitted to an H100. Where float64 is slow, a row's stage costs more, and all else so much less.
  const bool is_slow = is_slow_in<Real>();
  const double scale = is_slow ? 0.3 : 1;
  const double latency = scale * 8 / sizeof(Real);
  PatchBudget budget{extent_of(slices).stepped_rows, extent_of(slices).slots, multiprocessors_};
  budget.row_load = 4.5 * scale;
  budget.resident_row_load = 1 * scale;
  budget.patch_start = 1500 * latency;
  budget.stage_start = 400 * latency;
  budget.pass_start = 2000 * latency;
  budget.hidden_share = is_slow ? 0 : 0.8;
  return budget;
}

template <class Real>
void PatchLauncher::run(const PatchView<Real>& view, const Passes<Real>& passes) {
  PatchLaunch<Real> launch{view,
                           passes,
                           {view.largest, passes.terms, sizeof(Real)},
                           {arrivals_.data(), earlier_arrivals_}};
  const bool has_hubs = launch.memory.size > shared_memory_;
  if (has_hubs) {
    launch.memory = {
        {view.largest.stepped_rows, view.largest.slots, 0}, StageTerms::loaded, sizeof(Real)};
  }
  const auto* kernel = reinterpret_cast<const void*>(kernel_for<Real>(passes.terms, has_hubs));
  const int blocks = std::min(view.count, multiprocessors_);
  void* arguments[] = {&launch};
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(shared_memory_)),
        "preparing the patch kernel");
  check(cudaLaunchCooperativeKernel(kernel, blocks, patch_threads, arguments, launch.memory.size),
        "starting the patch kernel");
  earlier_arrivals_ += blocks * (passes.count - 1);
}

template PatchBudget PatchLauncher::budget<float>() const;
template PatchBudget PatchLauncher::budget<double>() const;
template void PatchLauncher::run(const PatchView<float>&, const Passes<float>&);
template void PatchLauncher::run(const PatchView<double>&, const Passes<double>&);

}  // namespace surfheat::cuda
