#pragma once

#include <algorithm>
#include <vector>

#include "kernels/physics/loaded_tiles.hpp"

namespace surfheat {

namespace functors {

template <class Term>
struct SumSegments {
  const Index* starts;
  Term term;
  typename Term::Sum* sums;

  SURFHEAT_HOST_DEVICE void operator()(Index segment) const {
    // Two sums, so that neither waits for its last addition.
    typename Term::Sum even{};
    typename Term::Sum odd{};
    const Index end = starts[segment + 1];
    Index i = starts[segment];
    for (; i + 1 < end; i += 2) {
      even += term(i);
      odd += term(i + 1);
    }
    if (i < end) {
      even += term(i);
    }
    sums[segment] = even += odd;
  }
};

}  // namespace functors

/// The sums that RowSums last took.
template <class Sum>
struct RowSumsView {
  const Index* first_segments;
  const Sum* sums;

  SURFHEAT_HOST_DEVICE Sum operator[](Index row) const {
    Sum sum{};
    for (Index segment = first_segments[row]; segment < first_segments[row + 1]; ++segment) {
      sum += sums[segment];
    }
    return sum;
  }
};

/// Adds up rows that are few, long and uneven. Each is cut into segments, so that all threads have
/// work, and the order of the sums is still the same on every processor.
template <class Processor, class Sum>
class RowSums {
 public:
  /// Row r has the items from `starts[r]` up to `starts[r + 1]`.
  explicit RowSums(const RawVector<Index>& starts) {
    constexpr Index longest = 64;
    std::vector<Index> segment_starts;
    std::vector<Index> first_segments{0};
    for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
      for (Index i = starts[row]; i < starts[row + 1]; i += longest) {
        segment_starts.push_back(i);
      }
      first_segments.push_back(count_of(segment_starts));
    }
    count_ = count_of(segment_starts);
    segment_starts.push_back(starts.back());
    starts_ = lists_.copy(segment_starts);
    first_segments_ = lists_.copy(first_segments);
    sums_ = lists_.template zeros<Sum>(count_);
  }

  /// Of `term(i)` for each item.
  template <class Term>
  RowSumsView<Sum> operator()(const Term& term) const {
    Processor::for_each(count_, functors::SumSegments<Term>{starts_, term, sums_});
    return {first_segments_, sums_};
  }

 private:
  ProcessorLists<typename Processor::Executor> lists_;
  Index count_ = 0;
  const Index* starts_;
  const Index* first_segments_;
  Sum* sums_;
};

}  // namespace surfheat
