#include "sim/radiation/sun_path.hpp"

#include <cmath>

#include "kernels/radiation/sun_lattice.hpp"

namespace surfheat {

double SunPath::longest_step(const TimeLevelAt& at, double from, double to, double shortest) const {
  // In radians. A step has at least four stages, so it looks at about every direction of the
  // lattice.
  constexpr double most_turn = 0.1;
  constexpr int looks = 4;
  for (double step = to - from;;) {
    double turn = 0;
    Vec3 last = direction_at(at(from));
    for (int look = 1; look <= looks; ++look) {
      const Vec3 direction = direction_at(at(from + step * look / looks));
      turn += std::atan2(norm(cross(last, direction)), dot(last, direction));
      last = direction;
    }
    if (!(turn > most_turn) || step < shortest) {
      return step;
    }
    step *= 0.95 * most_turn / turn;
  }
}

double SunPath::last_bend(const TimeLevelAt& at, double from, double to) const {
  const auto square_at = [&](double time) {
    return LatticePlace(direction_at(at(time)), lattice_steps_).corner;
  };
  const double margin = 1e-3 * (to - from);
  double before = from + margin;
  double after = to - margin;
  const Vec3 last = square_at(after);
  if (square_at(before) == last || !is_finite(last)) {
    return to;
  }
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = (before + after) / 2;
    (square_at(middle) == last ? after : before) = middle;
  }
  return after;
}

}  // namespace surfheat
