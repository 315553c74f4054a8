#pragma once

#include "kernels/index.hpp"

namespace surfheat {

/// The coefficients of one stage of a three-term recurrence:
///
///     next = current * x + previous * x_before + applied * (A x) + forcing * f.
///
/// Euler steps, Chebyshev sums and stabilised Runge-Kutta methods all take this form. Where
/// `previous` or `forcing` is zero, its field is not read.
template <class Real>
struct BasicStage {
  Real current = 0;
  Real previous = 0;
  Real applied = 0;
  Real forcing = 0;

  template <class Other>
  BasicStage<Other> as() const {
    return {static_cast<Other>(current), static_cast<Other>(previous), static_cast<Other>(applied),
            static_cast<Other>(forcing)};
  }
};

using Stage = BasicStage<double>;

/// A PackedOperator in one processor's memory.
template <template <class> class Array, class Real>
struct StageMatrix {
  Index padded_rows;
  Array<Index> slice_starts;
  Array<Index> neighbours;
  Array<Real> conductances;
  Array<Real> inverse_capacity;
};

/// The fields of one stage. `next` may be `previous`, but not `current`.
template <class Array>
struct StageFields {
  const Array& current;
  const Array& previous;
  const Array& forcing;
  Array& next;
};

}  // namespace surfheat
