#pragma once

#include <utility>
#include <vector>

#include "kernels/field_functors.hpp"
#include "kernels/multigrid/coarsening.hpp"
#include "kernels/multigrid/cycle_functors.hpp"
#include "kernels/multigrid/device_arrays.hpp"

namespace surfheat::multigrid {

/// The smoother is two Jacobi sweeps. Their weights are the inverse roots of a Chebyshev polynomial
/// that stays within (-1, 1) on (0, 1], where the scaled operator has its spectrum. So the cycle is
/// positive definite whatever the coarse levels hold.
inline constexpr double first_weight = 1.15;
inline constexpr double second_weight = 3.6;

/// The levels of the preconditioner on a processor. The finest is the back end's live operator.
template <class Executor, class Real>
class Hierarchy {
  template <class T>
  using Array = ArrayOn<Executor, T>;

 public:
  /// `links` are those between the operator's free rows.
  Hierarchy(DeviceState<Executor, Real>& state, Graph links)
      : state_(state),
        links_(std::move(links)),
        finest_(state.rows),
        coupling_at_set_up_(state.rows) {}

  LevelView finest() { return finest_.view(); }
  const float* coupling_at_set_up() const { return coupling_at_set_up_.data(); }

  /// Makes the coarse levels anew, on the host, from the finest as it was last assembled.
  void set_up() {
    Executor& executor = state_.executor;
    executor.for_each(state_.rows, NoteCoupling{finest().coupling, coupling_at_set_up_.data()});
    coarse_.clear();
    set_conductances(links_, read_as<double>(state_.matrix.conductances, links_.columns.size()));
    const std::vector<CoarseOperator> levels = coarsen(links_, state_.colours);
    links_.values = RawVector<double>();

    const double* capacity = state_.capacity.data();
    for (const CoarseOperator& host : levels) {
      Coarse& level = coarse_.emplace_back(host);
      const LevelView view = level.vectors.view();
      level.stiffness = executor.reduce(
          level.vectors.rows, Calibrate{level.restrictor(), capacity, level.conductances(), view});
      capacity = view.solution;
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

  struct Vectors {
    explicit Vectors(Index size) : rows(size), set(6, size) {}

    LevelView view() { return {set[0], set[1], set[2], set[3], set[4], set[5]}; }

    Index rows;
    VectorSet<Executor> set;
  };

  struct Coarse {
    explicit Coarse(const CoarseOperator& host)
        : prolongator(stored_as<Array<TransferEntry>>(host.transfer.prolongator)),
          parents(host.transfer.parents),
          child_starts(stored_as<Array<Index>>(host.transfer.restrictor.starts)),
          children(stored_as<Array<TransferEntry>>(host.transfer.restrictor.items)),
          slice_starts(stored_as<Array<Index>>(host.graph.slice_starts)),
          columns(stored_as<Array<Index>>(host.graph.columns)),
          values(stored_as<Array<double>>(host.graph.values)),
          vectors(host.graph.rows) {}

    RestrictorView restrictor() const { return {child_starts.data(), children.data()}; }
    SlicedView<double> conductances() const {
      return {slice_starts.data(), columns.data(), values.data()};
    }

    Array<TransferEntry> prolongator;
    int parents;
    Array<Index> child_starts;
    Array<TransferEntry> children;
    Array<Index> slice_starts;
    Array<Index> columns;
    Array<double> values;
    Vectors vectors;
    /// The largest coupling / capacity, in 1/s.
    double stiffness = 0;
  };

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
    executor.for_each(rows, Prolong{next.prolongator.data(), next.parents, coarse.solution, level});
    sweep(second_weight, level.solution, level.work);
    sweep(first_weight, level.work, level.solution);
  }

  DeviceState<Executor, Real>& state_;
  /// It has values only during a set-up.
  Graph links_;
  Vectors finest_;
  Array<float> coupling_at_set_up_;
  std::vector<Coarse> coarse_;
  /// How many of the coarse levels a cycle visits.
  std::size_t depth_ = 0;
};

}  // namespace surfheat::multigrid
