#pragma once

#include <cstddef>

#include "kernels/patches/builder.hpp"

namespace surfheat::cpu {

/// Whether a core's own cache holds patches large enough to be worth it. If not, they are as large
/// as slots allow, and each stage reads them from the cache that the cores share.
bool patches_fit_own_cache();

/// For values of this many bytes.
PatchBudget patch_budget(std::size_t value_size);

/// For stages with loads. Their sums are taken patch by patch, so it does not depend on the
/// threads.
PatchBudget loaded_patch_budget(std::size_t value_size, Index rows);

}  // namespace surfheat::cpu
