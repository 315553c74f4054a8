#pragma once

#include <vector>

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
  explicit Hierarchy(DeviceState<Executor, Real>& state)
      : state_(state), finest_(state.rows), coupling_at_set_up_(state.rows) {}

  LevelView finest() { return finest_.view(); }
  const double* coupling_at_set_up() const { return coupling_at_set_up_.data(); }

  SlicedView<Real> conductances() const {
    const auto& matrix = state_.matrix;
    return {matrix.slice_starts.data(), matrix.neighbours.data(), matrix.conductances.data()};
  }

  /// Makes the coarse levels anew, on the host, from the finest as it was last assembled.
  void set_up() {
    coupling_at_set_up_.write(finest_.coupling.read(state_.rows));
    coarse_.clear();
    for (const CoarseOperator& level : coarsen(read_graph(), state_.capacity.read(state_.rows))) {
      coarse_.emplace_back(level);
    }
  }

  /// Hands down the sinks that `set_sink` left on the finest level, as far as the first level whose
  /// diagonal dominates. No free row has a shift + loss below `least_rate`.
  void restrict_diagonal(double least_rate) {
    for (depth_ = 0; depth_ < coarse_.size();) {
      const double* sinks = vectors(depth_).work.data();
      Coarse& level = coarse_[depth_++];
      state_.executor.for_each(level.vectors.rows, RestrictDiagonal{level.restrictor.view(), sinks,
                                                                    level.vectors.view()});
      if (level.stiffness <= max_coarsest_ratio * least_rate) {
        break;
      }
    }
  }

  /// One V-cycle: from the finest level's `set_rhs` with `first_weight`, to its `solution`.
  void cycle() { cycle_from(0, conductances()); }

 private:
  /// The coupling / diagonal up to which the smoother alone solves a level well enough.
  static constexpr double max_coarsest_ratio = 16;

  struct Vectors {
    explicit Vectors(Index size)
        : rows(size),
          diagonal(size),
          coupling(size),
          inverse_bound(size),
          rhs(size),
          work(size),
          solution(size) {}

    LevelView view() {
      return {diagonal.data(), coupling.data(), inverse_bound.data(),
              rhs.data(),      work.data(),     solution.data()};
    }

    Index rows;
    Array<double> diagonal;
    Array<double> coupling;
    Array<double> inverse_bound;
    Array<double> rhs;
    Array<double> work;
    Array<double> solution;
  };

  struct Matrix {
    explicit Matrix(const SlicedRows& host)
        : slice_starts(stored_as<Array<Index>>(host.slice_starts)),
          columns(stored_as<Array<Index>>(host.columns)),
          values(stored_as<Array<double>>(host.values)) {}

    SlicedView<double> view() const { return {slice_starts.data(), columns.data(), values.data()}; }

    Array<Index> slice_starts;
    Array<Index> columns;
    Array<double> values;
  };

  struct Coarse {
    explicit Coarse(const CoarseOperator& host)
        : prolongator(host.prolongator),
          restrictor(host.restrictor),
          conductances(host.conductances),
          vectors(count_of(host.coupling)),
          stiffness(host.stiffness) {
      vectors.coupling.write(host.coupling);
    }

    Matrix prolongator;
    Matrix restrictor;
    Matrix conductances;
    Vectors vectors;
    double stiffness;
  };

  Vectors& vectors(std::size_t depth) { return depth == 0 ? finest_ : coarse_[depth - 1].vectors; }

  SparseRows read_graph() const {
    const auto& matrix = state_.matrix;
    SlicedRows live = read_links(matrix);
    live.values = read_doubles(matrix.conductances, live.columns.size());
    return free_graph(live, read_doubles(matrix.inverse_capacity, state_.rows));
  }

  template <class Value>
  void cycle_from(std::size_t depth, const SlicedView<Value>& matrix) {
    const Executor& executor = state_.executor;
    const Index rows = vectors(depth).rows;
    const LevelView level = vectors(depth).view();
    executor.for_each(rows, Sweep<Value>{matrix, level, second_weight, level.work, level.solution});
    if (depth == depth_) {
      return;
    }
    Coarse& next = coarse_[depth];
    const LevelView coarse = next.vectors.view();
    executor.for_each(rows, Residual<Value>{matrix, level});
    executor.for_each(next.vectors.rows,
                      RestrictResidual{next.restrictor.view(), level.work, coarse, first_weight});
    cycle_from(depth + 1, next.conductances.view());
    executor.for_each(rows, Prolong{next.prolongator.view(), coarse.solution, level});
    executor.for_each(rows, Sweep<Value>{matrix, level, second_weight, level.solution, level.work});
    executor.for_each(rows, Sweep<Value>{matrix, level, first_weight, level.work, level.solution});
  }

  DeviceState<Executor, Real>& state_;
  Vectors finest_;
  Array<double> coupling_at_set_up_;
  std::vector<Coarse> coarse_;
  /// How many of the coarse levels a cycle visits.
  std::size_t depth_ = 0;
};

}  // namespace surfheat::multigrid
