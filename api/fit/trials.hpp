#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/fit/least_squares.hpp"
#include "api/run/setup.hpp"
#include "io/config/fit_config.hpp"

namespace surfheat {

/// Gives the model's values at the measured times, for any values of the free parameters. Trials
/// share one mesh, since a mesh that followed the values would make the curves jump. Each
/// simulation is run once, whatever the parameters that only scale or shift its curves.
class Trials {
 public:
  using Curves = std::vector<fitting::Numbers>;

  /// It starts on the mesh that a run with the first values would start on, and throws as that
  /// does. The references must outlive it.
  Trials(const FitConfig& source, const fitting::Numbers& first, PendingDevice& device,
         GeometryCache& cache);

  /// Nothing if the config is bad with these values, or its run fails.
  std::optional<Curves> curves(const fitting::Numbers& values);

  /// Goes on with a mesh that is refined for these values.
  void refine_for(const fitting::Numbers& values);
  /// On the present mesh, as a share of the span. It takes a simulation.
  double mesh_error(const fitting::Numbers& values);
  Index unknowns() const { return unknowns_; }

  int simulations() const { return simulations_; }
  /// Why the last trial that failed did, or nothing.
  const std::string& last_failure() const { return last_failure_; }

 private:
  /// Those of them that a simulation depends on.
  fitting::Numbers key_of(const fitting::Numbers& values) const;
  void set_up(const Config& config);
  /// Its totals hold until the next call.
  const RunTotals& simulate(Config config, bool judges_mesh);

  const FitConfig& source_;
  PendingDevice& device_;
  GeometryCache& cache_;
  Notices unheard_;
  PhaseClock clock_;
  Config first_;
  std::optional<Setup> setup_;
  /// Whether a set-up takes pilots even where a run would first try the mesh as it is.
  bool always_refines_ = false;
  Index unknowns_ = 0;
  /// The readings, as from Measurements.
  std::map<fitting::Numbers, Curves> known_;
  int simulations_ = 0;
  std::string last_failure_;
};

/// From a run's readings. Throws SettingError if one is not finite.
Trials::Curves modelled_curves(const Problem& problem, const Trials::Curves& readings);

}  // namespace surfheat
