#pragma once

#include "core/host_device.hpp"
#include "kernels/backend.hpp"

/// What is done to fields row by row, written once for both processors.
namespace surfheat::functors {

template <class Real>
struct Combine {
  int count;
  Real factors[Backend::max_terms];
  const Real* fields[Backend::max_terms];
  Real* result;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    Real sum = 0;
    // A fixed count, so that the GPU keeps the arrays in registers.
    for (int term = 0; term < Backend::max_terms; ++term) {
      if (term < count) {
        sum += factors[term] * fields[term][row];
      }
    }
    result[row] = sum;
  }
};

template <class Real>
struct AddMultiple {
  Real factor;
  const Real* field;
  Real* sum;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const { sum[row] += factor * field[row]; }
};

template <class Real>
struct Invert {
  const double* values;
  Real* inverses;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    inverses[row] = static_cast<Real>(1 / values[row]);
  }
};

template <class Real>
struct ClearRows {
  const Index* rows;
  Real* field;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const { field[rows[i]] = 0; }
};

template <class Real>
struct WeighError {
  using Result = StepErrors;

  ErrorAllowance allowance;
  const Real* end;
  const Real* end_rate;
  const Real* drift;
  const Real* doubt;
  Real* error;
  Real* next_doubt;

  SURFHEAT_HOST_DEVICE Result operator()(Index row) const {
    const Real own = error[row];
    const Real before = drift[row];
    const double value = end[row];
    const double rate = end_rate[row];
    const double doubted = doubt[row];
    error[row] = before + own;
    next_doubt[row] = static_cast<Real>(doubted + allowance.doubt_share * std::fabs(own));
    const double size = std::fabs(own) + 0 * value < HUGE_VAL ? std::fabs(own) : HUGE_VAL;
    return {size,           size / allowance.for_error(own, before, doubted),
            value,          value,
            own * rate,     rate * rate,
            std::fabs(rate)};
  }

  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return {a.largest > b.largest ? a.largest : b.largest,
            a.excess > b.excess ? a.excess : b.excess,
            a.min < b.min ? a.min : b.min,
            a.max > b.max ? a.max : b.max,
            a.error_times_rate + b.error_times_rate,
            a.rate_squares + b.rate_squares,
            a.fastest_change > b.fastest_change ? a.fastest_change : b.fastest_change};
  }
};

template <class Real>
struct KeepWhere {
  const Real* by;
  double low;
  double high;
  Real* field;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const double size = std::fabs(by[row]);
    field[row] = size < low || size >= high ? 0 : field[row];
  }
};

template <class Real>
struct StopAtLevel {
  const Real* before;
  Real* after;
  Real level;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    if (before[row] > level && after[row] < level) {
      after[row] = level;
    }
  }
};

template <class Real>
struct Dot {
  using Result = double;

  const Real* x;
  const Real* y;

  SURFHEAT_HOST_DEVICE Result operator()(Index row) const { return double{x[row]} * y[row]; }
  SURFHEAT_HOST_DEVICE static Result merge(Result a, Result b) { return a + b; }
};

template <class Real>
struct Statistics {
  using Result = FieldStatistics;

  const Real* field;
  const double* area;
  const double* capacity;

  SURFHEAT_HOST_DEVICE Result operator()(Index row) const {
    const double u = field[row];
    return {u, u, area[row] * u, capacity[row] * u, capacity[row] * u * u};
  }

  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return {a.min < b.min ? a.min : b.min, a.max > b.max ? a.max : b.max, a.area_sum + b.area_sum,
            a.capacity_sum + b.capacity_sum, a.capacity_squares + b.capacity_squares};
  }
};

}  // namespace surfheat::functors
