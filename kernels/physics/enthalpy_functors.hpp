#pragma once

#include "kernels/physics/enthalpy.hpp"

/// Between states and temperatures, also for the changes that a linear solve finds.
namespace surfheat::functors {

template <class Real>
struct FindValues {
  EnthalpyView enthalpy;
  const Real* state;
  Real* values;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    values[row] =
        row < enthalpy.rows ? static_cast<Real>(enthalpy.temperature(state[row], row)) : state[row];
  }
};

/// The capacity, at the state that was linearised.
template <class Real>
struct FindCapacity {
  EnthalpyView enthalpy;
  const Real* state;
  Real* capacity;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    capacity[row] = static_cast<Real>(
        row < enthalpy.rows ? enthalpy.piece_at_state(state[row], row).capacity_at_state(state[row])
                            : 1);
  }
};

template <class Real>
struct AddCapacityToLoss {
  const Real* capacity;
  double shift;
  double most;
  Real* loss;
  Real* saved_loss;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    saved_loss[row] = loss[row];
    loss[row] = static_cast<Real>(loss[row] + shift * (std::fmin(double{capacity[row]}, most) - 1));
  }
};

template <class Real>
struct ToChangeOfState {
  const Real* capacity;
  double most;
  const Real* saved_loss;
  Real* loss;
  Real* change;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    loss[row] = saved_loss[row];
    change[row] = static_cast<Real>(change[row] * std::fmin(double{capacity[row]}, most));
  }
};

}  // namespace surfheat::functors
