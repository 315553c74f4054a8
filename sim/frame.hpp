#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/field_view.hpp"
#include "sim/heat_flux.hpp"
#include "sim/model/saved_state.hpp"
#include "sim/radiation/radiant_loads.hpp"

namespace surfheat {

/// The state at one saved time. It is valid only during the call that hands it over.
class Frame {
 public:
  /// By unknown.
  using AbsorbedFlux = std::function<std::vector<double>(RadiantLoads::Light)>;

  /// `fields` has the temperature, if there is one, and then the species.
  Frame(double time, std::span<const double> history, std::span<const FieldView> fields,
        const Domain& domain, HeatFlux& flux, AbsorbedFlux absorbed)
      : time_(time),
        history_(history),
        fields_(fields),
        domain_(domain),
        flux_(flux),
        absorbed_(std::move(absorbed)) {}

  double time() const { return time_; }
  /// One number for each of Simulation::history_columns().
  std::span<const double> history() const { return history_; }

  /// By its name in the result: in the user's vertex order, and NaN at unused vertices. "heat_flux"
  /// has three components a vertex, in W/m^2. Without a temperature, "temperature" gives the first
  /// species. Throws std::invalid_argument for a peak's field that the run does not follow.
  void write_field(std::string_view name, std::span<double> values) const;
  /// The same in a solid's cells.
  void write_volume_field(std::string_view name, std::span<double> values) const;

  /// Those of the surface, as new lists.
  std::vector<double> field(std::string_view name) const;
  std::vector<double> temperature() const { return field("temperature"); }
  std::vector<double> heat_flux() const { return field("heat_flux"); }

 private:
  void write_heat_flux(std::span<double> values) const;
  /// Gives the field of that name at each site, or for a wall at each unknown.
  std::function<double(Index)> reader_of(std::string_view name) const;

  double time_;
  std::span<const double> history_;
  std::span<const FieldView> fields_;
  const Domain& domain_;
  HeatFlux& flux_;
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
