#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/call_scope.hpp"
#include "kernels/basic_backend.hpp"
#include "kernels/multigrid/balance.hpp"
#include "kernels/multigrid/hierarchy.hpp"
#include "kernels/multigrid/recurrence.hpp"

namespace surfheat {
namespace multigrid {

/// Decides when coarse levels that were made for other conductances are worth making anew: once
/// the iterations that they waste would have paid for it.
class SetUpPolicy {
 public:
  /// `drift` is the spread of the factors by which conductances have changed since the set-up. It
  /// multiplies the condition number, at worst.
  bool is_due(double drift) const {
    return !(wasted_ + usual_iterations * (std::sqrt(drift) - 1) < set_up_cost);
  }

  void count(int iterations, double drift) { wasted_ += iterations * (1 - 1 / std::sqrt(drift)); }
  void reset() { wasted_ = 0; }

 private:
  static constexpr double usual_iterations = 20;
  /// In iterations: a compromise, since it costs fewer on the CPU and more on a GPU.
  static constexpr double set_up_cost = 50;

  /// Before the first set-up, one is due.
  double wasted_ = set_up_cost;
};

/// Solves the symmetric form, (K + capacity * (shift + loss)) x = capacity * b.
template <class Executor, class Real>
class Solver final : public LinearSolver {
  using State = DeviceState<Executor, Real>;

 public:
  explicit Solver(State& state)
      : state_(state),
        balance_(state, parts_of(state)),
        hierarchy_(state),
        vectors_(4, state.rows) {}

  SolveReport solve(double shift, const Field& b, Field& x, const SolveTolerance& goal) override {
    const auto& matrix = state_.matrix;
    const SystemSummary system = state_.executor.reduce(
        state_.rows,
        Assemble<Real>{state_.conductances(), matrix.inverse_capacity.data(), matrix.loss.data(),
                       state_.capacity.data(), hierarchy_.coupling_at_set_up(), shift,
                       State::array(b).data(), hierarchy_.finest(), row_sums()});
    if (!std::isfinite(system.check)) {
      return {};
    }
    if (system.ratio <= max_jacobi_ratio) {
      return iterate(system, Preconditioner::jacobi, goal, b, x);
    }

    double drift = system.rise * system.fall;
    if (policy_.is_due(drift)) {
      hierarchy_.set_up();
      policy_.reset();
      drift = 1;
    }
    hierarchy_.restrict_diagonal(system.least_rate);
    const SolveReport report = iterate(system, Preconditioner::cycle, goal, b, x);
    policy_.count(report.iterations, drift);
    return report;
  }

 private:
  enum class Preconditioner { jacobi, cycle };

  /// The coupling / sink up to which many cheap iterations beat a few V-cycles.
  static constexpr double max_jacobi_ratio = 32;
  static constexpr int max_iterations = 1000;

  static Parts parts_of(const State& state) {
    const Processor where = Executor::processor();
    Mirrored<std::uint8_t> is_free(where, state.rows);
    state.executor.for_each(
        state.rows, MarkFree<Real>{state.matrix.inverse_capacity.data(), is_free.edit_on(where)});
    const Mirrored<Index> lowest_rows = state.voxels ? Mirrored<Index>(state.voxels->lowest_rows)
                                                     : find_lowest_rows(where, free_links(state));
    return plan_parts(where, lowest_rows, is_free);
  }

  /// The matrix's, over its free columns.
  double* row_sums() { return vectors_[0]; }

  SolveReport iterate(const SystemSummary& system, Preconditioner preconditioner,
                      const SolveTolerance& goal, const Field& b, Field& x) {
    const bool cycles = preconditioner == Preconditioner::cycle;
    const LevelView level = hierarchy_.finest();
    // Jacobi's preconditioner is the first sweep alone. Either leaves one vector spare.
    const IterationView vectors{vectors_[1], vectors_[2], vectors_[3],
                                cycles ? level.solution : level.work,
                                cycles ? level.work : level.solution};
    const Outflow<Real> applied_z{state_.conductances(), level.diagonal, vectors.z};
    const double weight = cycles ? first_weight : 1;
    // Products of the residual would underflow in a field that has decayed for long.
    const double scale = std::max(system.scale, DBL_MIN);
    // By the maximum principle, no error exceeds the largest residual / sink.
    CgRecurrence recurrence({goal.absolute / scale, goal.relative}, cycles ? 1 : 1 + system.ratio);

    Executor& executor = state_.executor;
    executor.for_each(state_.rows, Start{level, vectors, scale, weight});
    for (int iteration = 1;; ++iteration) {
      stop_if_requested();
      if (cycles) {
        hierarchy_.cycle();
      }
      const CgRecurrence::Status status = recurrence.update(OutflowLoops<Executor>::reduce(
          executor, state_.rows, applied_z, Measure{level, vectors}));
      if (status == CgRecurrence::Status::converged) {
        executor.for_each(state_.rows,
                          Finish<Real>{vectors, recurrence.step(), state_.capacity.data(),
                                       State::array(b).data(), scale, row_sums(), level.rhs});
        balance_.correct(level.rhs, row_sums(), vectors.x, scale, State::array(x).data());
        return {iteration, true};
      }
      if (status == CgRecurrence::Status::failed || iteration == max_iterations) {
        return {iteration, false};
      }
      executor.for_each(state_.rows, Advance{level, vectors, recurrence.step(), weight});
    }
  }

  State& state_;
  Balance<Executor, Real> balance_;
  Hierarchy<Executor, Real> hierarchy_;
  SetUpPolicy policy_;
  /// The row sums, and the first three of an IterationView.
  VectorSet<Executor> vectors_;
};

}  // namespace multigrid

template <class Executor, class Real>
std::unique_ptr<LinearSolver> make_linear_solver(DeviceState<Executor, Real>& state) {
  return std::make_unique<multigrid::Solver<Executor, Real>>(state);
}

}  // namespace surfheat
