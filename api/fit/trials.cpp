#include "api/fit/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/call_scope.hpp"

namespace surfheat {
namespace {

class TrialObserver final : public Observer {
 public:
  void on_frame(const Frame& /*frame*/) override {}
  void on_progress(double /*time*/) override { stop_if_requested(); }
};

}  // namespace

Trials::Curves modelled_curves(const Problem& problem, const Trials::Curves& readings) {
  Trials::Curves modelled(readings.size());
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const MeasuredCurve& curve = problem.measured[i];
    const std::size_t width = curve.columns().size();
    for (std::size_t k = 0; k < curve.times.size(); ++k) {
      modelled[i].push_back(curve.modelled(curve.times[k], &readings[i].at(k * width)));
      if (!std::isfinite(modelled[i].back())) {
        throw SettingError(curve.key, fmt::format("is not finite at {:g} s", curve.times[k]));
      }
    }
  }
  return modelled;
}

Trials::Trials(const FitConfig& source, const fitting::Numbers& first, PendingDevice& device,
               GeometryCache& cache)
    : source_(source), device_(device), cache_(cache) {
  const Config config = source_.config(first);
  placing_errors(config, [&] { set_up(config); });
}

fitting::Numbers Trials::key_of(const fitting::Numbers& values) const {
  fitting::Numbers key;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (source_.parameters()[i].reach != FreeParameter::Reach::comparison) {
      key.push_back(values[i]);
    }
  }
  return key;
}

void Trials::set_up(const Config& config) {
  setup_.reset();
  first_ = config;
  Setup& setup = setup_.emplace(first_, device_, &cache_, nullptr, unheard_, clock_);
  if (always_refines_ || setup.adaptive().wants_pilot()) {
    setup.settle();
  }
  unknowns_ = setup.adaptive().simulation().plan().unknowns;
}

const RunTotals& Trials::simulate(Config config, bool judges_mesh) {
  if (std::ranges::count(source_.parameters(), FreeParameter::Reach::geometry,
                         &FreeParameter::reach) > 0) {
    set_up(config);
  } else {
    // This gives the config its maps and regions from other files.
    cache_.load(config, device_, unheard_);
    setup_.value().adaptive().restate(config.problem, config.solver);
  }
  Simulation& simulation = setup_.value().adaptive().simulation();
  if (!judges_mesh) {
    simulation.leave_mesh_unjudged();
  }
  TrialObserver observer;
  ++simulations_;
  simulation.run(observer);
  return simulation.totals();
}

void Trials::refine_for(const fitting::Numbers& values) {
  always_refines_ = true;
  known_.clear();
  set_up(source_.config(values));
}

double Trials::mesh_error(const fitting::Numbers& values) {
  const MeshError& error = simulate(source_.config(values), true).mesh_error;
  return std::max({error.share, error.wall_share, error.ray_share});
}

std::optional<Trials::Curves> Trials::curves(const fitting::Numbers& values) {
  stop_if_requested();
  try {
    const Config config = source_.config(values);
    if (!std::ranges::equal(config.problem.measured, first_.problem.measured, {},
                            &MeasuredCurve::times, &MeasuredCurve::times)) {
      throw SettingError("measured", "its times may not depend on a fitted parameter");
    }
    const fitting::Numbers key = key_of(values);
    if (!known_.contains(key)) {
      known_.emplace(key, simulate(config, false).readings);
    }
    return modelled_curves(config.problem, known_.at(key));
  } catch (const std::runtime_error& failure) {
    last_failure_ = failure.what();
    return std::nullopt;
  }
}

}  // namespace surfheat
