#include "kernels/multigrid/sparse_accumulator.hpp"

#include <bit>

namespace surfheat::multigrid {

void SparseAccumulator::grow() {
  constexpr std::size_t least_room = 128;
  const std::size_t room = std::max(least_room, 2 * used_.size());
  const std::vector<Entry> old = std::exchange(slots_, std::vector<Entry>(slots_per_entry * room));
  shift_ = 64 - std::countr_zero(slots_.size());
  for (Entry*& entry : used_) {
    Entry& slot = find(entry->column);
    slot = *entry;
    entry = &slot;
  }
  used_.resize(room);
}

}  // namespace surfheat::multigrid
