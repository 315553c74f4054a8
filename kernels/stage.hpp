#pragma once

#include "core/index.hpp"

namespace surfheat {

/// The coefficients of one stage of a three-term recurrence:
///
///     next = current * x + previous * x_before + applied * (J x) + forcing * f,
///
/// where J x = A x - loss * x.
/// Euler steps, Chebyshev sums and stabilised Runge-Kutta methods all take this form. Where
/// `previous` or `forcing` is zero, its field is not read. A stage also adds `summed * x` to a
/// running sum, from which the energy through linear conditions follows.
template <class Real>
struct BasicStage {
  Real current = 0;
  Real previous = 0;
  Real applied = 0;
  Real forcing = 0;
  Real summed = 0;

  template <class Other>
  BasicStage<Other> as() const {
    return {static_cast<Other>(current), static_cast<Other>(previous), static_cast<Other>(applied),
            static_cast<Other>(forcing), static_cast<Other>(summed)};
  }
};

using Stage = BasicStage<double>;

/// A PackedOperator in one processor's memory, as it stands at one moment of a run.
template <class Indices, class Values>
struct StageMatrix {
  Index padded_rows;
  Indices slice_starts;
  Indices neighbours;
  Values conductances;
  /// Zero on fixed rows, and on those that fill the last slice.
  Values inverse_capacity;
  /// How fast the loads pull each row back, in 1/s: not negative, and zero on fixed rows.
  Values loss;
  /// False while `loss` is all zero, so that a stage need not read it.
  bool has_loss = false;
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
