#pragma once

#include <cfloat>
#include <cmath>

#include "kernels/sliced_view.hpp"

namespace surfheat {

namespace functors {

/// (|A| x)_i / x_i. A fixed row has no mode.
template <class Real>
struct CollatzRatio {
  using Result = double;
  SlicedView<Real> conductances;
  const Real* inverse_capacity;
  const double* x;
  double* ratios;

  SURFHEAT_HOST_DEVICE Result operator()(Index row) const {
    // Covers the rounding of the weights to float32.
    constexpr double margin = 1 + 1e-5;
    double diagonal = 0;
    double sum = 0;
    for (Index place = conductances.first(row), end = conductances.last(row); place < end;
         place += slice_rows) {
      const double conductance = conductances.values[place];
      diagonal += conductance;
      sum += std::fabs(conductance) * x[conductances.columns[place]];
    }
    const double inverse = inverse_capacity[row];
    return ratios[row] = inverse == 0 ? 0 : margin * (sum / x[row] + std::fabs(diagonal)) * inverse;
  }

  SURFHEAT_HOST_DEVICE static Result merge(Result a, Result b) { return a > b ? a : b; }
};

/// One power iteration. Without `ratios`, it sets the start.
struct Reweigh {
  const double* ratios;
  double largest;
  double* x;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const double next = ratios != nullptr ? x[row] * ratios[row] / largest : 1;
    x[row] = next > DBL_MIN ? next : DBL_MIN;
  }
};

}  // namespace functors

/// Enough to lower Gershgorin's bound by up to 40% where one vertex stands out.
inline constexpr int power_iterations = 4;

/// A true upper bound, in 1/s, on the decay rate of every mode of an operator: the greatest of the
/// `ratios` that it leaves. No eigenvalue of A exceeds those of |A|, and for any positive x those
/// are at most the largest (|A| x)_i / x_i (Collatz and Wielandt). x = 1 gives Gershgorin's bound,
/// and power iterations move x towards the stiffest mode.
template <class Executor, class Real>
double collatz_bound(Executor& executor, Index rows, const SlicedView<Real>& conductances,
                     const Real* inverse_capacity, int iterations,
                     typename Executor::template Buffer<double>& ratios) {
  typename Executor::template Buffer<double> x(rows);
  double largest = 1;
  for (int iteration = 0; iteration < iterations && largest > 0; ++iteration) {
    executor.for_each(
        rows, functors::Reweigh{iteration > 0 ? ratios.data() : nullptr, largest, x.data()});
    largest = executor.reduce(rows, functors::CollatzRatio<Real>{conductances, inverse_capacity,
                                                                 x.data(), ratios.data()});
  }
  return largest;
}

}  // namespace surfheat
