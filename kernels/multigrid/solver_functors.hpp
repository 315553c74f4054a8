#pragma once

#include <cfloat>

#include "kernels/multigrid/cycle_functors.hpp"

/// The steps of conjugate gradients, row by row. The finest level's `rhs` is the residual.
namespace surfheat::multigrid {

SURFHEAT_HOST_DEVICE inline double smaller(double a, double b) {
  return a < b ? a : b;
}

SURFHEAT_HOST_DEVICE inline double magnitude(double a) {
  return larger(a, -a);
}

/// What a solve needs to know of its system, over the free rows.
struct SystemSummary {
  double check = 0;             ///< not finite if any of the data is not
  double scale = 0;             ///< the largest magnitude after one Jacobi sweep
  double ratio = 0;             ///< the largest coupling / sink
  double least_rate = DBL_MAX;  ///< of shift + loss
  double rise = 1;              ///< the largest factor by which a coupling grew since the set-up
  double fall = 1;              ///< and by which one shrank
};

/// Fills the finest level from the live operator, and its `rhs` with capacity * b.
template <class Real>
struct Assemble {
  using Result = SystemSummary;

  SlicedView<Real> conductances;
  const Real* inverse_capacity;
  const Real* loss;
  const double* capacity;
  const float* coupling_at_set_up;
  double shift;
  const Real* b;
  LevelView level;
  double* row_sums;

  SURFHEAT_HOST_DEVICE Result operator()(Index row) const {
    if (inverse_capacity[row] == 0) {
      level.diagonal[row] = level.coupling[row] = level.inverse_bound[row] = 0;
      level.rhs[row] = level.work[row] = row_sums[row] = 0;
      return {};
    }
    double coupling = 0;
    double to_fixed = 0;
    for (Index place = conductances.first(row), end = conductances.last(row); place < end;
         place += slice_rows) {
      const Index column = conductances.columns[place];
      const double conductance = conductances.values[place];
      if (inverse_capacity[column] == 0) {
        to_fixed += conductance;
      } else if (column != row) {
        coupling += conductance + magnitude(conductance);
      }
    }
    const double rate = shift + loss[row];
    const double diagonal = capacity[row] * rate;
    const double sink = diagonal + larger(to_fixed, 0);
    const double source = capacity[row] * b[row];
    level.diagonal[row] = diagonal;
    level.coupling[row] = coupling;
    level.rhs[row] = source;
    level.set_sink(row, sink);
    row_sums[row] = diagonal + to_fixed;

    const float before = coupling_at_set_up[row];
    const double growth = static_cast<float>(coupling) == before ? 1 : coupling / before;
    const double swept = source * level.inverse_bound[row];
    return {swept + coupling + row_sums[row],
            magnitude(swept),
            coupling / sink,
            rate,
            growth,
            1 / growth};
  }

  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return {a.check + b.check,        larger(a.scale, b.scale),
            larger(a.ratio, b.ratio), smaller(a.least_rate, b.least_rate),
            larger(a.rise, b.rise),   larger(a.fall, b.fall)};
  }
};

/// With A the matrix, and z the preconditioned residual.
struct IterationView {
  double* x;
  double* direction;
  double* applied_direction;
  const double* z;
  double* applied_z;
};

struct Start {
  LevelView level;
  IterationView vectors;
  double scale;
  double weight;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    vectors.x[row] = vectors.direction[row] = vectors.applied_direction[row] = 0;
    level.set_rhs(row, level.rhs[row] / scale, weight);
  }
};

struct Products {
  double residual_z = 0;
  double z_applied_z = 0;
  double largest_z = 0;
  double largest_x = 0;
};

/// Takes the outflow of z, and all the sums of an iteration.
struct Measure {
  using Result = Products;

  LevelView level;
  IterationView vectors;

  SURFHEAT_HOST_DEVICE Result operator()(Index row, double applied) const {
    const double z = vectors.z[row];
    vectors.applied_z[row] = applied;
    return {level.rhs[row] * z, z * applied, magnitude(z), magnitude(vectors.x[row])};
  }

  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return {a.residual_z + b.residual_z, a.z_applied_z + b.z_applied_z,
            larger(a.largest_z, b.largest_z), larger(a.largest_x, b.largest_x)};
  }
};

/// direction = z + beta * direction, and then x += alpha * direction.
struct Step {
  double alpha = 0;
  double beta = 0;
};

struct Advance {
  LevelView level;
  IterationView vectors;
  Step step;
  double weight;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const double direction = vectors.z[row] + step.beta * vectors.direction[row];
    const double applied = vectors.applied_z[row] + step.beta * vectors.applied_direction[row];
    vectors.direction[row] = direction;
    vectors.applied_direction[row] = applied;
    vectors.x[row] += step.alpha * direction;
    level.set_rhs(row, level.rhs[row] - step.alpha * applied, weight);
  }
};

/// Takes the last step, and leaves in `residuals` what x fails to balance, apart from conduction
/// between free rows.
template <class Real>
struct Finish {
  IterationView vectors;
  Step step;
  const double* capacity;
  const Real* b;
  double scale;
  const double* row_sums;
  double* residuals;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    vectors.x[row] += step.alpha * (vectors.z[row] + step.beta * vectors.direction[row]);
    residuals[row] = capacity[row] * b[row] / scale - row_sums[row] * vectors.x[row];
  }
};

}  // namespace surfheat::multigrid
