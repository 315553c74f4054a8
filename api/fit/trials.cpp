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

fitting::Numbers Trials::key_of(const fitting::Numbers& values) const {
  fitting::Numbers key;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (source_.parameters()[i].reach != FreeParameter::Reach::comparison) {
      key.push_back(values[i]);
    }
  }
  return key;
}

bool Trials::moves_geometry() const {
  return std::ranges::count(source_.parameters(), FreeParameter::Reach::geometry,
                            &FreeParameter::reach) > 0;
}

Trials::Outcome Trials::simulate() {
  Simulation& simulation = setup_.value().adaptive().simulation();
  TrialObserver observer;
  ++simulations_;
  simulation.run(observer);
  const MeshError& error = simulation.totals().mesh_error;
  return {simulation.totals().readings, std::max({error.share, error.wall_share, error.ray_share})};
}

Trials::Outcome Trials::set_up_and_simulate(const Config& config) {
  setup_.reset();
  first_ = config;
  Setup& setup = setup_.emplace(first_, device_, &cache_, nullptr, unheard_, clock_);
  for (bool needs_pilot = setup.adaptive().wants_pilot();; needs_pilot = true) {
    if (needs_pilot) {
      setup.settle();
    }
    Outcome outcome = simulate();
    if (!setup.adaptive().needs_finer_mesh()) {
      return outcome;
    }
  }
}

void Trials::adapt_mesh(const fitting::Numbers& values) {
  const Config config = source_.config(values);
  const Outcome outcome = placing_errors(config, [&] { return set_up_and_simulate(config); });
  known_ = {{key_of(values), outcome}};
  allowed_error_ = config.geometry.refine && !moves_geometry()
                       ? std::max(config.solver.mesh_tolerance, outcome.error)
                       : HUGE_VAL;
}

bool Trials::needs_finer_mesh(const fitting::Numbers& values) const {
  return known_.at(key_of(values)).error > allowed_error_;
}

const Trials::Outcome& Trials::outcome_of(const fitting::Numbers& values, Config& config) {
  const fitting::Numbers key = key_of(values);
  if (const auto found = known_.find(key); found != known_.end()) {
    return found->second;
  }
  if (moves_geometry()) {
    return known_.emplace(key, set_up_and_simulate(config)).first->second;
  }
  // This gives the config its maps and regions from other files.
  cache_.load(config, device_, unheard_);
  setup_.value().adaptive().restate(config.problem, config.solver);
  return known_.emplace(key, simulate()).first->second;
}

std::optional<Trials::Curves> Trials::curves(const fitting::Numbers& values) {
  stop_if_requested();
  try {
    Config config = source_.config(values);
    const Curves& readings = outcome_of(values, config).readings;
    Curves modelled(readings.size());
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const MeasuredCurve& curve = config.problem.measured[i];
      const std::size_t width = curve.columns().size();
      if (curve.times != first_.problem.measured[i].times) {
        throw SettingError(curve.key, "its times may not depend on a fitted parameter");
      }
      for (std::size_t k = 0; k < curve.times.size(); ++k) {
        modelled[i].push_back(curve.modelled(curve.times[k], &readings[i].at(k * width)));
        if (!std::isfinite(modelled[i].back())) {
          throw SettingError(curve.key, fmt::format("is not finite at {:g} s", curve.times[k]));
        }
      }
    }
    return modelled;
  } catch (const std::runtime_error& failure) {
    last_failure_ = failure.what();
    return std::nullopt;
  }
}

}  // namespace surfheat
