#pragma once

#include "kernels/cpu/gather.hpp"
#include "kernels/cpu/prefetcher.hpp"
#include "kernels/patches/passes.hpp"

namespace surfheat::cpu {

/// Calls `visit(row, slot, is_owned)` for each member of a patch, by rising row.
template <class Real, class Visit>
void for_each_member(const PatchView<Real>& view, Index index, const Visit& visit) {
  const Patch& patch = view.patches[index];
  const Index* rows = view.member_rows + patch.first_member;
  const Slot* slots = view.member_slots + patch.first_member;
  for (Index i = 0; i < patch.members; ++i) {
    visit(rows[i], slots[i] % owned_flag, slots[i] >= owned_flag);
  }
}

/// One stage of one patch. The fields are by slot, and aligned as a HostArray is.
template <class Real>
struct PatchStage {
  BasicStage<Real> stage;
  StageTerms terms;
  Index first_slice;
  Index slices;
  /// How many of those slices add to `sum`.
  Index summed_slices;
  const Real* current;
  const Real* previous;
  const Real* forcing;
  const Real* loss;
  /// May be `previous`.
  Real* next;
  Real* sum;
};

/// On this thread, with the widest SIMD instructions that this CPU has. Each row is summed in the
/// same order whatever the patch and the vector width. The prefetcher takes a step for each slice.
void step_patch(const PatchView<float>& view, const PatchStage<float>& work, Gather method,
                Prefetcher& prefetcher);
void step_patch(const PatchView<double>& view, const PatchStage<double>& work, Gather method,
                Prefetcher& prefetcher);

}  // namespace surfheat::cpu
