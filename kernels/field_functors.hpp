#pragma once

#include "kernels/backend.hpp"
#include "kernels/host_device.hpp"

/// What is done to fields row by row, written once for both processors.
namespace surfheat::functors {

template <class Real>
struct Combine {
  Real a;
  const Real* x;
  Real b;
  const Real* y;
  Real* result;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const { result[row] = a * x[row] + b * y[row]; }
};

template <class Real>
struct Gather {
  const Real* field;
  const Index* rows;
  double* values;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const { values[i] = field[rows[i]]; }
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
