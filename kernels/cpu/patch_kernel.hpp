#pragma once

#include "kernels/patches/builder.hpp"
#include "kernels/patches/passes.hpp"

namespace surfheat::cpu {

/// Patches that stay in a core's own cache, for values of this many bytes.
PatchBudget patch_budget(std::size_t value_size);

/// On all threads, with the widest SIMD instructions that this CPU has. Each row is summed in the
/// same order whatever the patches, the thread count and the vector width.
void run_passes(const PatchView<float>& view, const Passes<float>& passes);
void run_passes(const PatchView<double>& view, const Passes<double>& passes);

}  // namespace surfheat::cpu
