#pragma once

#include <vector>

#include "core/host_device.hpp"
#include "kernels/multigrid/device_arrays.hpp"
#include "kernels/multigrid/parts.hpp"

namespace surfheat::multigrid {

/// Sums over some free rows. Conduction among a part's free rows cancels in both.
struct Imbalance {
  double residual = 0;
  double sink = 0;  ///< of the matrix's entries
};

template <class Real>
struct MarkFree {
  const Real* inverse_capacity;
  std::uint8_t* is_free;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    is_free[row] = inverse_capacity[row] != 0 ? 1 : 0;
  }
};

struct SumRows {
  const Index* starts;
  const Index* members;
  const double* residuals;
  const double* row_sums;
  Imbalance* sums;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    Imbalance sum;
    for (Index k = starts[i]; k < starts[i + 1]; ++k) {
      sum = {sum.residual + residuals[members[k]], sum.sink + row_sums[members[k]]};
    }
    sums[i] = sum;
  }
};

struct SumSums {
  const Index* starts;
  const Imbalance* items;
  Imbalance* sums;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    Imbalance sum;
    for (Index k = starts[i]; k < starts[i + 1]; ++k) {
      sum = {sum.residual + items[k].residual, sum.sink + items[k].sink};
    }
    sums[i] = sum;
  }
};

template <class Real>
struct AddConstants {
  const Index* part_of_row;
  const Imbalance* parts;
  const double* x;
  double scale;
  Real* result;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    if (part_of_row[row] == no_index) {
      result[row] = 0;
      return;
    }
    const Imbalance part = parts[part_of_row[row]];
    const double constant = part.sink > 0 ? part.residual / part.sink : 0;
    result[row] = static_cast<Real>(scale * (x[row] + constant));
  }
};

/// The Galerkin correction along each part's constant, after which its residuals sum to zero.
template <class Executor, class Real>
class Balance {
  using State = DeviceState<Executor, Real>;

 public:
  Balance(const State& state, Parts parts) : state_(state), parts_(std::move(parts)) {
    for (const Mirrored<Index>& starts : parts_.plan) {
      sums_.emplace_back(starts.size() - 1);
    }
  }

  /// result = scale * (x + the constants). `residuals` may leave out conduction between free rows.
  void correct(const double* residuals, const double* row_sums, const double* x, double scale,
               Real* result) {
    const Executor& executor = state_.executor;
    const Processor where = Executor::processor();
    const SumPlan& plan = parts_.plan;
    executor.for_each(count_of(plan[0]) - 1,
                      SumRows{plan[0].on(where), parts_.members.items().on(where), residuals,
                              row_sums, sums_[0].data()});
    for (std::size_t i = 1; i < plan.size(); ++i) {
      executor.for_each(count_of(plan[i]) - 1,
                        SumSums{plan[i].on(where), sums_[i - 1].data(), sums_[i].data()});
    }
    executor.for_each(state_.rows, AddConstants<Real>{parts_.of_row.on(where), sums_.back().data(),
                                                      x, scale, result});
  }

 private:
  const State& state_;
  Parts parts_;
  /// Of each round of the plan.
  std::vector<ArrayOn<Executor, Imbalance>> sums_;
};

}  // namespace surfheat::multigrid
