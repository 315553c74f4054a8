#include "kernels/multigrid/recurrence.hpp"

#include <algorithm>
#include <cmath>

namespace surfheat::multigrid {

// The steps are the factors L D L' of the Lanczos matrix, with 1 / alpha in D. Less `bound`, that
// matrix is positive definite if all its pivots are positive.
bool CgRecurrence::spectrum_exceeds(double bound) const {
  double carried = 0;
  for (const auto& [alpha, beta] : steps_) {
    const double change = beta * carried - bound;
    const double pivot = 1 / alpha + change;
    if (!(pivot > 0)) {
      return false;
    }
    carried = change / (alpha * pivot);
  }
  return true;
}

CgRecurrence::Status CgRecurrence::update(const Products& products) {
  if (!std::isfinite(products.residual_z) || !std::isfinite(products.z_applied_z)) {
    return Status::failed;
  }
  const double beta = residual_z_ > 0 ? products.residual_z / residual_z_ : 0;
  residual_z_ = products.residual_z;
  energy_ = products.z_applied_z - beta * beta * energy_;

  // Neither is positive once the residual is zero or mere rounding, nor for an indefinite matrix.
  const bool can_step = residual_z_ > 0 && energy_ > 0;
  step_ = {};
  if (can_step) {
    step_ = {residual_z_ / energy_, beta};
    steps_.push_back(step_);
    // The preconditioned residual understates an error by its eigenvalue.
    while (std::isfinite(amplification_) && !spectrum_exceeds(1 / amplification_)) {
      amplification_ *= 1.25;
    }
  }

  const double relative = std::max(goal_.relative, DBL_EPSILON);
  if (amplification_ * products.largest_z <=
      std::max(goal_.absolute, relative * products.largest_x)) {
    return Status::converged;
  }
  return can_step ? Status::running : Status::failed;
}

}  // namespace surfheat::multigrid
