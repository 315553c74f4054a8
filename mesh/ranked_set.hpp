#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "kernels/index.hpp"

namespace surfheat {

/// The distinct ones among some indices, and where each would stand if they were sorted. It is for
/// the dozen or so around a vertex. Sorting those spends its time on mispredicted branches, so they
/// are compared all with all, in loops of a fixed length that the compiler turns into SIMD.
class RankedSet {
 public:
  /// Empties the set, and returns room for the caller to write `count` indices.
  Index* start(std::size_t count) {
    count_ = count;
    if (is_long()) {
      sorted_.resize(count);
      return sorted_.data();
    }
    std::ranges::fill(few_, absent);
    return few_.data();
  }

  /// Drops the repeats, and any that equal `excluded`.
  void finish(Index excluded) {
    if (is_long()) {
      std::erase(sorted_, excluded);
      std::ranges::sort(sorted_);
      sorted_.erase(std::ranges::unique(sorted_).begin(), sorted_.end());
      return;
    }
    std::array<Index, lanes> dropped;
    for (Index lane = 0; lane < lanes; ++lane) {
      dropped[lane] = few_[lane] == excluded ? absent : 0;
    }
    for (Index earlier = 0; earlier < static_cast<Index>(count_); ++earlier) {
      const Index index = few_[earlier];
      for (Index lane = 0; lane < lanes; ++lane) {
        dropped[lane] |= ((few_[lane] == index) & (lane > earlier)) != 0 ? absent : 0;
      }
    }
    for (Index lane = 0; lane < lanes; ++lane) {
      few_[lane] |= dropped[lane];
    }
  }

  Index size() const { return rank(absent); }

  /// How many of the set lie below `index`.
  Index rank(Index index) const {
    if (is_long()) {
      return static_cast<Index>(std::ranges::lower_bound(sorted_, index) - sorted_.begin());
    }
    Index below = 0;
    for (const Index each : few_) {
      below += each < index ? 1 : 0;
    }
    return below;
  }

 private:
  static constexpr Index lanes = 16;
  /// It has every bit that an index can have.
  static constexpr Index absent = std::numeric_limits<Index>::max();

  bool is_long() const { return count_ > lanes; }

  std::size_t count_ = 0;
  std::array<Index, lanes> few_{};
  std::vector<Index> sorted_;
};

}  // namespace surfheat
