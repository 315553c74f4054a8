#include "kernels/cpu/patch_budget.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/parallel.hpp"

namespace surfheat::cpu {
namespace {

/// Half of the second-level cache, which two hardware threads may share. Zero if unknown.
std::size_t own_cache_bytes() {
  return std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L) / 2;
}

/// Six weights and their slots, and five fields.
std::size_t row_bytes(std::size_t value_size) {
  return held_columns * (value_size + sizeof(Slot)) + 5 * value_size;
}

}  // namespace

bool patches_fit_own_cache() {
  // Below this, the halos cost more than the shared cache does.
  constexpr std::size_t fewest_rows = 6144;
  return own_cache_bytes() >= fewest_rows * row_bytes(sizeof(double));
}

PatchBudget patch_budget(std::size_t value_size) {
  // The other slots are for the outermost ring.
  std::size_t rows = owned_flag * 13 / 16;
  if (patches_fit_own_cache()) {
    rows = std::min(rows, own_cache_bytes() / row_bytes(value_size));
  }
  const auto stepped_rows = static_cast<Index>(rows / slice_rows * slice_rows);
  return {.stepped_rows = stepped_rows,
          .slots = std::min<Index>(2 * stepped_rows, owned_flag),
          .workers = thread_count(),
          .row_load = value_size == sizeof(double) ? 3.0 : 2.0,
          .resident_row_load = 1,
          .patch_start = 100,
          .stage_start = 10,
          .pass_start = 4000};
}

PatchBudget loaded_patch_budget(std::size_t value_size, Index rows) {
  PatchBudget budget = patch_budget(value_size);
  budget.workers = std::clamp(rows / 8192 * 2, 2, 16);
  return budget;
}

}  // namespace surfheat::cpu
