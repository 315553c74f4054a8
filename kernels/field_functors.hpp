#pragma once

#include "kernels/backend.hpp"
#include "kernels/host_device.hpp"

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
struct CombineOnto {
  Combine<Real> combine;
  const Real* base;
  Real* total;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    combine(row);
    total[row] = base[row] + combine.result[row];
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
