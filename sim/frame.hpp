#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/heat_flux.hpp"
#include "sim/model/saved_state.hpp"
#include "sim/peaks.hpp"
#include "sim/radiation/radiant_loads.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

struct Assembly;

/// The state at one saved time. It is valid only during the call that hands it over.
class Frame {
 public:
  /// By unknown.
  using AbsorbedFlux = std::function<std::vector<double>(RadiantLoads::Light)>;

  /// `surface` is the same as `sites`, but for a thick wall, where it is the mean through that.
  Frame(double time, std::span<const double> history, const Temperatures& surface,
        const Temperatures& sites, const Domain& domain, const Assembly& assembly, HeatFlux& flux,
        const std::optional<Peaks>& peaks, AbsorbedFlux absorbed)
      : time_(time),
        history_(history),
        temperatures_(surface),
        sites_(sites),
        domain_(domain),
        assembly_(assembly),
        flux_(flux),
        peaks_(peaks),
        absorbed_(std::move(absorbed)) {}

  double time() const { return time_; }
  /// One number for each of Simulation::history_columns().
  std::span<const double> history() const { return history_; }

  /// These are in the user's vertex order, and NaN at unused vertices. Each reuses the memory of
  /// `storage`, such as its result for an earlier frame.
  std::vector<double> temperature(std::vector<double> storage = {}) const;
  /// Three components a vertex, in W/m^2.
  std::vector<double> heat_flux(std::vector<double> storage = {}) const;
  /// By its name in the result: one of those two, "temperature_front", "temperature_back",
  /// "absorbed_flux" or "absorbed_sunlight", or, if the run follows them, "peak_temperature",
  /// "peak_time", "cem43" or a threshold's field.
  std::vector<double> field(std::string_view name, std::vector<double> storage = {}) const;
  /// The same in a solid's cells.
  std::vector<double> volume_field(std::string_view name, std::vector<double> storage = {}) const;

 private:
  double time_;
  std::span<const double> history_;
  Temperatures temperatures_;
  Temperatures sites_;
  const Domain& domain_;
  const Assembly& assembly_;
  HeatFlux& flux_;
  std::optional<Peaks> peaks_;
  AbsorbedFlux absorbed_;
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_frame(const Frame& frame) = 0;
  /// Between frames, with the simulated time reached. An exception ends the run.
  virtual void on_progress(double /*time*/) {}

  /// Asked wherever the run could be resumed: between steps, and a last time just before the last
  /// frame. The answer never changes the run's numbers.
  virtual bool wants_state(bool /*is_last*/) { return false; }
  virtual void on_state(SavedState&& /*state*/) {}
};

}  // namespace surfheat
