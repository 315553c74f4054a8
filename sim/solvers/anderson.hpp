#pragma once

#include <deque>

#include "kernels/backend.hpp"

namespace surfheat {

/// Anderson's acceleration of the iteration u += change(u). It mixes the last few passes so that
/// their changes cancel best, which settles an iteration that swings or creeps.
/// Walker and Ni, "Anderson Acceleration for Fixed-Point Iterations", 2011.
class AndersonMixer {
 public:
  explicit AndersonMixer(Backend& backend) : backend_(backend) {}

  /// Replaces `change`, which a pass found at `field`, by the step to take.
  void mix(const Field& field, Field& change);

 private:
  /// The differences between two passes in a row.
  struct Secant {
    Field field;
    Field change;
  };

  Backend& backend_;
  std::deque<Secant> secants_;
  /// The last pass itself; null before the first.
  Secant last_;
};

}  // namespace surfheat
