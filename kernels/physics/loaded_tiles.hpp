#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "kernels/device_state.hpp"
#include "kernels/physics/tile_stage.hpp"

namespace surfheat {

/// Owns copies of lists on an Executor's processor, for views that point to them.
template <class Executor>
class ProcessorLists {
 public:
  /// Null for an empty list.
  template <class T, class Allocator>
  T* copy(const std::vector<T, Allocator>& values) {
    using Buffer = typename Executor::template Buffer<T>;
    if (values.empty()) {
      return nullptr;
    }
    auto buffer = std::make_shared<Buffer>(stored_as<Buffer>(values));
    owned_.push_back(buffer);
    return buffer->data();
  }

  template <class T>
  T* zeros(std::size_t count) {
    auto buffer = std::make_shared<typename Executor::template Buffer<T>>(count);
    owned_.push_back(buffer);
    return buffer->data();
  }

  CurveView copy(const Curve& curve) {
    return {copy(curve.knots), copy(curve.pieces), count_of(curve.knots)};
  }

  /// Without its columns.
  ValueView copy(const PackedValue& value) {
    return {copy(value.code),  count_of(value.code), value.uses_temperature,
            copy(value.curve), value.range,          value.fields_read()};
  }

 private:
  std::vector<std::shared_ptr<void>> owned_;
};

namespace functors {

/// Adds up a term's sums, and clears them for the next time.
struct CollectSums {
  using Result = TermSums;

  TermSums* sums;

  SURFHEAT_HOST_DEVICE Result operator()(Index i) const {
    const TermSums found = sums[i];
    sums[i] = TermSums();
    return found;
  }
  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return TermSums::merge(a, b);
  }
};

struct CollectSlopes {
  using Result = Slopes;

  const Slopes* slopes;

  SURFHEAT_HOST_DEVICE Result operator()(Index i) const { return slopes[i]; }
  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return {greater_of(a.fastest_rate, b.fastest_rate),
            greater_of(a.steepest_gain, b.steepest_gain), greater_of(a.growth, b.growth),
            greater_of(a.seed_growth, b.seed_growth), greater_of(a.unrest, b.unrest)};
  }
};

}  // namespace functors

/// What the kernels have found since the last time that they were asked.
struct TileTotals {
  std::vector<TermSums> terms;
  Slopes slopes;
};

/// Terms in tiles, in the memory of an Executor's processor.
template <class Executor>
class LoadedTiles {
 public:
  /// `frame` gives the view's numbers. `capacity` and `stiffness` are by row, and the second may be
  /// empty. `counts(slot)` says whether a slot that holds a row counts in the sums.
  /// `capacity_by_slot` spares a copy, if the processor has that list already.
  template <class Counts>
  LoadedTiles(const std::vector<SlottedTerm>& terms, const RawVector<Index>& row_of_slot,
              const Counts& counts, const double* capacity, const RawVector<double>& stiffness,
              const TilesView& frame, const double* capacity_by_slot = nullptr)
      : count_(count_of(row_of_slot) / tile_rows), view_(frame), reducers_(terms.size() + 1) {
    Tiling tiling = tile_terms(terms, row_of_slot, capacity);
    first_ranks_ = std::move(tiling.first_ranks);
    std::vector<TermView> views;
    views.reserve(terms.size());
    for (const SlottedTerm& term : terms) {
      views.push_back(
          {lists_.copy(term.value), lists_.copy(term.ambient), count_of(term.value.columns)});
    }
    const auto by_slot = [&](const double* by_row) {
      return tabulate(row_of_slot.size(), [&](std::size_t slot) {
        return row_of_slot[slot] != no_index && counts(slot) ? by_row[row_of_slot[slot]] : 0;
      });
    };
    view_.headers = lists_.copy(tiling.headers);
    view_.entries = lists_.copy(tiling.entries);
    view_.numbers = lists_.copy(tiling.numbers);
    view_.terms = lists_.copy(views);
    view_.sums = lists_.copy(filled(first_ranks_.back() * teams, TermSums()));
    view_.capacity =
        capacity_by_slot != nullptr ? capacity_by_slot : lists_.copy(by_slot(capacity));
    view_.stiffness = stiffness.empty() ? nullptr : lists_.copy(by_slot(stiffness.data()));
    view_.slopes = lists_.copy(filled(count_ * teams, Slopes()));
    view_.is_resting = lists_.copy(filled(count_ * teams, std::uint8_t{0}));
  }

  Index count() const { return count_; }
  const TilesView& view() const { return view_; }

  /// Starts to add up what the kernels have found. It does not wait for the processor.
  void collect(bool with_slopes) {
    for (std::size_t i = 0; i + 1 < reducers_.size(); ++i) {
      reducers_[i].start((first_ranks_[i + 1] - first_ranks_[i]) * teams,
                         functors::CollectSums{view_.sums + first_ranks_[i] * teams});
    }
    if (with_slopes) {
      reducers_.back().start(count_ * teams, functors::CollectSlopes{view_.slopes});
    }
    has_slopes_ = with_slopes;
  }

  TileTotals totals() const {
    TileTotals totals;
    if (has_slopes_) {
      totals.slopes = reducers_.back().template finish<functors::CollectSlopes>();
    }
    for (std::size_t i = 0; i + 1 < reducers_.size(); ++i) {
      totals.terms.push_back(reducers_[i].template finish<functors::CollectSums>());
    }
    return totals;
  }

 private:
  static constexpr int teams = Executor::teams_per_tile;

  Index count_;
  TilesView view_;
  ProcessorLists<Executor> lists_;
  std::vector<Index> first_ranks_;
  bool has_slopes_ = false;
  /// One for each term, and one for the slopes.
  std::vector<typename Executor::Reducer> reducers_;
};

}  // namespace surfheat
