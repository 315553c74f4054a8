#pragma once

#include <array>
#include <functional>

#include "core/vec3.hpp"
#include "kernels/physics/physics.hpp"

namespace surfheat {

/// How a moving sun that casts shadows bears on the steps in time.
class SunPath {
 public:
  using TimeLevelAt = std::function<TimeLevel(double time)>;

  /// The parts are numbers or uniforms. `lattice_steps` is as in PackedSun.
  SunPath(const std::array<Operation, 3>& direction, int lattice_steps)
      : direction_(direction), lattice_steps_(lattice_steps) {}

  /// A shadow may pass a place within a few degrees, so no step turns the sun by much more. None is
  /// cut to less than `shortest`, since a direction may also flip.
  double longest_step(const TimeLevelAt& at, double from, double to, double shortest) const;
  /// The light bends wherever the sun crosses a line of the lattice, and a step errs least if it
  /// ends there. Returns the last such time, or else `to`.
  double last_bend(const TimeLevelAt& at, double from, double to) const;

 private:
  Vec3 direction_at(const TimeLevel& now) const {
    return {now.number_of(direction_[0]), now.number_of(direction_[1]),
            now.number_of(direction_[2])};
  }

  std::array<Operation, 3> direction_;
  int lattice_steps_;
};

}  // namespace surfheat
