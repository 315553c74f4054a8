#pragma once

#include <optional>

#include "core/index.hpp"

namespace surfheat {

/// How many patches and rays a run takes, as the tolerance of a Sight. A small mesh first tries a
/// sixteenth of the usual rays, which mostly do where the faces conduct well.
class RayBudget {
 public:
  /// `earlier` is that of a run that is resumed.
  RayBudget(double mesh_tolerance, Index triangles, std::optional<double> earlier);

  double tolerance() const { return tolerance_; }
  bool is_on_trial() const { return tolerance_ > usual_; }
  /// Whether an error, as a share, calls for more, and there can be more.
  bool falls_short(double error) const;
  /// Takes more if so, and returns that.
  bool answer(double error);

 private:
  double mesh_tolerance_;
  double usual_;
  double tolerance_;
};

}  // namespace surfheat
