#include "sim/adaptation/ray_budget.hpp"

#include <algorithm>
#include <cmath>

namespace surfheat {
namespace {

/// Each halving takes four times the rays, and up to four times the memory.
constexpr double least_tolerance = 0.0025;
constexpr double most_tolerance = 0.16;

}  // namespace

// The default has margin to spare, so a tighter tolerance starts halfway, and is then checked.
RayBudget::RayBudget(double mesh_tolerance, Index triangles, std::optional<double> earlier)
    : mesh_tolerance_(mesh_tolerance),
      usual_(std::clamp(std::max(mesh_tolerance, std::sqrt(0.01 * mesh_tolerance)), least_tolerance,
                        most_tolerance)),
      tolerance_(
          earlier.value_or(triangles < 100'000 ? std::min(4 * usual_, most_tolerance) : usual_)) {}

// An estimate from so few rays is rough itself.
bool RayBudget::falls_short(double error) const {
  return tolerance_ > least_tolerance && error > (is_on_trial() ? 0.25 : 1) * mesh_tolerance_;
}

bool RayBudget::answer(double error) {
  if (!falls_short(error)) {
    return false;
  }
  tolerance_ = is_on_trial() ? usual_ : std::max(tolerance_ / 2, least_tolerance);
  return true;
}

}  // namespace surfheat
