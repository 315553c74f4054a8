#include "sim/adaptation/ray_budget.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "sim/radiation/scene.hpp"
#include "sim/simulation.hpp"

namespace surfheat {
namespace {

/// Each halving takes four times the rays, and up to four times the memory.
constexpr double least_tolerance = 0.0025;
constexpr double most_tolerance = 0.16;

}  // namespace

// The default has margin to spare, so a tighter tolerance starts halfway, and is then checked.
RayBudget::RayBudget(double mesh_tolerance, bool is_steady, Index triangles,
                     const std::optional<RayEffort>& earlier, bool is_final)
    : mesh_tolerance_(mesh_tolerance),
      is_steady_(is_steady),
      usual_(std::clamp(std::max(mesh_tolerance, std::sqrt(0.01 * mesh_tolerance)), least_tolerance,
                        most_tolerance)),
      effort_(earlier.value_or(
          RayEffort{triangles < 100'000 ? std::min(4 * usual_, most_tolerance) : usual_})),
      is_final_(is_final) {}

// An estimate from so few rays is rough itself. A steady state can afford a wider margin, since a
// run in time pays for its links in every stage.
bool RayBudget::falls_short(double error) const {
  return !is_final_ && effort_.tolerance > least_tolerance &&
         error > (!is_on_trial() ? 1 : (is_steady_ ? 0.25 : 0.6)) * mesh_tolerance_;
}

bool RayBudget::answer(const Simulation& simulation, Scene* scene) {
  const double error = simulation.totals().mesh_error.ray_share;
  if (!falls_short(error)) {
    return false;
  }
  // What the rays that come anyway would still leave, if the error goes with their tolerance. The
  // tails of a great error would spread the focus thin.
  const double next = is_on_trial() && (is_steady_ || error > 1.2 * mesh_tolerance_)
                          ? usual_
                          : std::max(effort_.tolerance / 2, least_tolerance);
  const double bearable = std::max(0.5 * mesh_tolerance_ * effort_.tolerance / next, error / 5);
  Focus focus;
  std::ranges::set_union(
      effort_.focus,
      focus_on(simulation.mesh(), simulation.off_by_rays(bearable), *scene->traced().tree()),
      std::back_inserter(focus));
  effort_ = {next, std::move(focus)};
  return true;
}

}  // namespace surfheat
