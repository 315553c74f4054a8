#pragma once

#include <utility>
#include <vector>

#include "kernels/multigrid/cubes.hpp"

namespace surfheat::multigrid {

/// The smoother is two Jacobi sweeps. Their weights are the inverse roots of a Chebyshev polynomial
/// that stays within (-1, 1) on (0, 1], where the scaled operator has its spectrum. So the cycle is
/// positive definite whatever the coarse levels hold.
inline constexpr double first_weight = 1.15;
inline constexpr double second_weight = 3.6;

template <class Executor, class Real>
Graph free_links(const DeviceState<Executor, Real>& state) {
  return free_links(state.executor, state.rows, state.entries, state.conductances(),
                    state.matrix.inverse_capacity.data());
}

/// The levels of the preconditioner on a processor. The finest is the back end's live operator.
template <class Executor, class Real>
class Hierarchy {
  template <class T>
  using Array = ArrayOn<Executor, T>;

 public:
  explicit Hierarchy(DeviceState<Executor, Real>& state)
      : state_(state), finest_(state.rows), coupling_at_set_up_(state.rows) {}

  LevelView finest() { return finest_.view(); }
  const float* coupling_at_set_up() const { return coupling_at_set_up_.data(); }

  /// Makes the coarse levels anew, from the finest as it was last assembled.
  void set_up() {
    Executor& executor = state_.executor;
    executor.for_each(state_.rows, NoteCoupling{finest().coupling, coupling_at_set_up_.data()});
    coarse_.clear();
    if (!state_.voxels) {
      add_smoothed(free_links(state_));
      return;
    }
    auto colours = stored_as<Array<std::uint8_t>>(state_.voxels->colours);
    if (add_cubes(state_.conductances(), colours) &&
        add_cubes(coarse_.back().conductances(), colours)) {
      const Coarse& last = coarse_.back();
      add_smoothed(free_links<Executor, double>(executor, last.vectors.rows, last.entries,
                                                last.conductances(), nullptr));
    }
  }

  /// Hands down the sinks that `set_sink` left on the finest level, as far as the first level whose
  /// diagonal dominates. No free row has a shift + loss below `least_rate`.
  void restrict_diagonal(double least_rate) {
    for (depth_ = 0; depth_ < coarse_.size();) {
      const double* sinks = vectors(depth_).view().work;
      Coarse& level = coarse_[depth_++];
      state_.executor.for_each(level.vectors.rows,
                               RestrictDiagonal{level.restrictor(), sinks, level.vectors.view()});
      if (level.stiffness <= max_coarsest_ratio * least_rate) {
        break;
      }
    }
  }

  /// One V-cycle: from the finest level's `set_rhs` with `first_weight`, to its `solution`.
  void cycle() { cycle_from(0, state_.conductances()); }

 private:
  /// The coupling / diagonal up to which the smoother alone solves a level well enough.
  static constexpr double max_coarsest_ratio = 16;

  using Vectors = LevelVectors<Executor>;
  using Coarse = CoarseLevel<Executor>;

  void add(Coarse coarse) {
    const double* capacity =
        coarse_.empty() ? state_.capacity.data() : coarse_.back().vectors.view().solution;
    Coarse& level = coarse_.emplace_back(std::move(coarse));
    level.stiffness = state_.executor.reduce(
        level.vectors.rows,
        Calibrate{level.restrictor(), capacity, level.conductances(), level.vectors.view()});
  }

  /// Returns whether there was such a level. It takes the place of the `colours`.
  template <class Value>
  bool add_cubes(const SlicedView<Value>& links, Array<std::uint8_t>& colours) {
    Vectors& fine = vectors(coarse_.size());
    Array<std::uint8_t> next_colours(fine.rows);
    std::optional<Coarse> level = level_of_cubes(
        state_.executor, fine.rows, CubeSearch<Value>{links, fine.view().coupling, colours.data()},
        next_colours);
    if (level) {
      add(std::move(*level));
    }
    colours = std::move(next_colours);
    return level.has_value();
  }

  /// `links` are those of the coarsest level so far.
  void add_smoothed(Graph links) {
    // The rows of small levels are too few to fill a GPU, and too long for one of its threads.
    constexpr Index most_rows_for_host = 20'000;
    while (std::optional<CoarseOperator> next = coarsen(
               links.rows > most_rows_for_host ? Executor::processor() : Processor{}, links)) {
      add(Coarse::from(state_.executor, *next));
      links = std::move(next->graph);
    }
  }

  Vectors& vectors(std::size_t depth) { return depth == 0 ? finest_ : coarse_[depth - 1].vectors; }

  template <class Value>
  void cycle_from(std::size_t depth, const SlicedView<Value>& matrix) {
    Executor& executor = state_.executor;
    const Index rows = vectors(depth).rows;
    const LevelView level = vectors(depth).view();
    const auto with_outflow = [&](const double* x, const auto& functor) {
      OutflowLoops<Executor>::for_each(executor, rows, Outflow<Value>{matrix, level.diagonal, x},
                                       functor);
    };
    const auto sweep = [&](double weight, const double* from, double* to) {
      with_outflow(from, JacobiSweep{level, weight, from, to});
    };
    sweep(second_weight, level.work, level.solution);
    if (depth == depth_) {
      return;
    }
    Coarse& next = coarse_[depth];
    const LevelView coarse = next.vectors.view();
    with_outflow(level.solution, Residual{level});
    executor.for_each(next.vectors.rows,
                      RestrictResidual{next.restrictor(), level.work, coarse, first_weight});
    cycle_from(depth + 1, next.conductances());
    if (next.prolongator) {
      executor.for_each(rows, Prolong{next.prolongator->data(), coarse.solution, level});
    } else if (next.cube_of_row) {
      executor.for_each(rows, ProlongFromCubes{next.cube_of_row->data(), coarse.solution, level});
    }
    sweep(second_weight, level.solution, level.work);
    sweep(first_weight, level.work, level.solution);
  }

  DeviceState<Executor, Real>& state_;
  Vectors finest_;
  Array<float> coupling_at_set_up_;
  std::vector<Coarse> coarse_;
  /// How many of the coarse levels a cycle visits.
  std::size_t depth_ = 0;
};

}  // namespace surfheat::multigrid
