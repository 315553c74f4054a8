#pragma once

#include "core/host_device.hpp"
#include "kernels/multigrid/outflow.hpp"
#include "kernels/multigrid/transfer.hpp"

/// The steps of a V-cycle, row by row. None reads from another row an array that it writes.
namespace surfheat::multigrid {

SURFHEAT_HOST_DEVICE inline double larger(double a, double b) {
  return a > b ? a : b;
}

/// A Transfer's restrictor, in a processor's memory.
struct RestrictorView {
  const Index* starts;
  const TransferEntry* children;

  SURFHEAT_HOST_DEVICE double times(const double* x, Index row) const {
    double sum = 0;
    for (Index k = starts[row], end = starts[row + 1]; k < end; ++k) {
      const TransferEntry child = children[k];
      sum += child.weight * x[child.row];
    }
    return sum;
  }
};

/// One level's equations, (K + diagonal) x = rhs, and its vectors.
struct LevelView {
  double* diagonal;
  /// Twice the sum of the row's positive conductances to free rows.
  double* coupling;
  /// The inverse of a diagonal matrix that bounds K + diagonal. Zero on fixed rows, which keeps
  /// their values at zero.
  double* inverse_bound;
  double* rhs;
  double* work;
  double* solution;

  /// How far a row follows the coarser level: fully where conduction rules it, and not at all where
  /// its diagonal does. One row with a strong loss would otherwise pin its whole aggregate.
  SURFHEAT_HOST_DEVICE double freedom(Index row) const {
    return coupling[row] * inverse_bound[row];
  }

  /// `sink` is all that ties the row to zero. What the coarser level sees of it is left in `work`.
  SURFHEAT_HOST_DEVICE void set_sink(Index row, double sink) const {
    inverse_bound[row] = 1 / (sink + coupling[row]);
    work[row] = freedom(row) * sink;
  }

  /// Also takes the first sweep, which needs no neighbours because it starts from zero.
  SURFHEAT_HOST_DEVICE void set_rhs(Index row, double value, double weight) const {
    rhs[row] = value;
    work[row] = weight * inverse_bound[row] * value;
  }
};

struct NoteCoupling {
  const double* coupling;
  float* noted;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    noted[row] = static_cast<float>(coupling[row]);
  }
};

/// Takes the outflow of `from`.
struct JacobiSweep {
  LevelView level;
  double weight;
  const double* from;
  double* to;

  SURFHEAT_HOST_DEVICE void operator()(Index row, double outflow) const {
    to[row] = from[row] + weight * level.inverse_bound[row] * (level.rhs[row] - outflow);
  }
};

/// Takes the outflow of the level's solution.
struct Residual {
  LevelView level;

  SURFHEAT_HOST_DEVICE void operator()(Index row, double outflow) const {
    level.work[row] = level.freedom(row) * (level.rhs[row] - outflow);
  }
};

struct RestrictResidual {
  RestrictorView restrictor;
  const double* residual;
  LevelView coarse;
  double weight;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    coarse.set_rhs(row, restrictor.times(residual, row), weight);
  }
};

/// Sets a new level's coupling, and leaves its capacities in `solution`. The result is the largest
/// coupling / capacity, in 1/s.
struct Calibrate {
  using Result = double;

  RestrictorView restrictor;
  const double* fine_capacity;
  SlicedView<double> conductances;
  LevelView coarse;

  SURFHEAT_HOST_DEVICE Result operator()(Index row) const {
    double coupling = 0;
    for (Index place = conductances.first(row), end = conductances.last(row); place < end;
         place += slice_rows) {
      coupling += 2 * larger(conductances.values[place], 0);
    }
    coarse.coupling[row] = coupling;
    coarse.solution[row] = restrictor.times(fine_capacity, row);
    return coupling / coarse.solution[row];
  }

  SURFHEAT_HOST_DEVICE static Result merge(Result a, Result b) { return larger(a, b); }
};

/// Lumps P' D P onto its diagonal.
struct RestrictDiagonal {
  RestrictorView restrictor;
  const double* sinks;
  LevelView coarse;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const double sink = restrictor.times(sinks, row);
    coarse.diagonal[row] = sink;
    coarse.set_sink(row, sink);
  }
};

struct Prolong {
  const ProlongatorRow* prolongator;
  const double* correction;
  LevelView fine;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const ProlongatorRow parents = prolongator[row];
    double sum = 0;
    for (const TransferEntry& parent : parents.shares) {
      sum += parent.weight * correction[parent.row];
    }
    fine.solution[row] += fine.freedom(row) * sum;
  }
};

struct ProlongFromCubes {
  const Index* cube_of_row;
  const double* correction;
  LevelView fine;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    if (const Index cube = cube_of_row[row]; cube != no_index) {
      fine.solution[row] += fine.freedom(row) * correction[cube];
    }
  }
};

}  // namespace surfheat::multigrid
