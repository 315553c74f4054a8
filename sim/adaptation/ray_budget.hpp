#pragma once

#include <optional>

#include "sim/radiation/placed_radiation.hpp"

namespace surfheat {

class Simulation;

/// How many patches and rays a run takes. A small mesh first tries a
/// sixteenth of the usual rays, which mostly do where the faces conduct well.
class RayBudget {
 public:
  /// `earlier` is that of a run that is resumed.
  RayBudget(double mesh_tolerance, bool is_steady, Index triangles,
            const std::optional<RayEffort>& earlier, bool is_final);

  const RayEffort& effort() const { return effort_; }
  bool is_on_trial() const { return effort_.tolerance > usual_; }
  /// Whether an error, as a share, calls for more, and there can be more.
  bool falls_short(double error) const;
  /// Takes more if the simulation has found so, most of them where it has. Returns whether it did.
  bool answer(const Simulation& simulation, Scene* scene);

 private:
  double mesh_tolerance_;
  bool is_steady_;
  double usual_;
  RayEffort effort_;
  bool is_final_;
};

}  // namespace surfheat
