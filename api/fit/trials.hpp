#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/fit/least_squares.hpp"
#include "api/run/setup.hpp"
#include "io/config/fit_config.hpp"

namespace surfheat {

/// Gives the model's values at the measured times, for any values of the free parameters. All
/// trials share one mesh, since a mesh that followed the values would make the curves jump. Each
/// simulation is run once, whatever the parameters that only scale or shift its curves.
class Trials {
 public:
  using Curves = std::vector<fitting::Numbers>;

  /// All must outlive it.
  Trials(const FitConfig& source, PendingDevice& device, GeometryCache& cache)
      : source_(source), device_(device), cache_(cache) {}

  /// Refines the mesh as a run with these values would. It comes first, and throws as a run does.
  void adapt_mesh(const fitting::Numbers& values);
  /// Whether these values, which have been tried, call for a finer mesh than they had.
  bool needs_finer_mesh(const fitting::Numbers& values) const;

  /// Nothing if the config is bad with these values, or its run fails.
  std::optional<Curves> curves(const fitting::Numbers& values);

  int simulations() const { return simulations_; }
  /// Why the last trial that failed did, or nothing.
  const std::string& last_failure() const { return last_failure_; }

 private:
  struct Outcome {
    /// As from Measurements.
    Curves readings;
    /// From the mesh, the wall's layers or the rays, as a share.
    double error = 0;
  };

  /// Those of them that a simulation depends on.
  fitting::Numbers key_of(const fitting::Numbers& values) const;
  bool moves_geometry() const;
  /// Runs the simulation that is ready.
  Outcome simulate();
  Outcome set_up_and_simulate(const Config& config);
  const Outcome& outcome_of(const fitting::Numbers& values, Config& config);

  const FitConfig& source_;
  PendingDevice& device_;
  GeometryCache& cache_;
  Notices unheard_;
  PhaseClock clock_;
  Config first_;
  std::optional<Setup> setup_;
  double allowed_error_ = 0;
  std::map<fitting::Numbers, Outcome> known_;
  int simulations_ = 0;
  std::string last_failure_;
};

}  // namespace surfheat
