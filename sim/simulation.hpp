#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/adaptation/mesh_error.hpp"
#include "sim/controls.hpp"
#include "sim/frame.hpp"
#include "sim/history.hpp"
#include "sim/measurements.hpp"
#include "sim/plan.hpp"
#include "sim/radiation/ray_gauge.hpp"
#include "sim/state_archive.hpp"
#include "sim/steady_state.hpp"
#include "sim/stepping/peak_tracker.hpp"
#include "sim/work_cost.hpp"

namespace surfheat {

struct RunTotals {
  /// The last one used.
  Method method = Method::implicit;
  WorkCounts counts;
  /// Joules in, or a species' amount, for each condition. Empty for a steady state.
  std::vector<double> energy;
  /// The greatest gap, at any frame, between the change in stored energy and what the conditions
  /// brought. It is a share of the energy moved: all that crossed them either way, and the sum of
  /// capacity * |T - mean T| at the start. For a steady state: the net watts, as a share of all.
  double energy_balance_error = 0;
  /// The root mean square distance from the measured curves, once the run is complete.
  std::optional<double> misfit;
  /// As from Measurements, then too.
  std::vector<std::vector<double>> readings;
  /// Up to the last frame, if the run follows peaks; and the same for each species.
  std::optional<PeakSummary> peaks;
  std::vector<std::optional<PeakSummary>> species_peaks;
  /// By control: when it has switched, up to the last frame.
  std::vector<std::vector<double>> switches;
  /// Up to the last frame.
  MeshError mesh_error;
};

/// Heat and species in a shell or a solid, in time or steady.
class Simulation {
 public:
  /// Assembles the problem and loads it on `device`. Every fault of the input that shows at the
  /// start is a SettingError. `domain`, `notices`, `clock` and a solid must outlive the simulation.
  Simulation(const Domain& domain, const Problem& problem, const SolverSettings& settings,
             const Device& device, Notices& notices, PhaseClock& clock,
             const Interior& interior = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  const Plan& plan() const { return plan_; }
  /// A forecast, for the choice of a device.
  Effort effort() const;
  const std::vector<std::string>& history_columns() const { return columns_; }

  /// The solver's own weights, in the user's vertex order: unit squared, and J/K (or m^2 with
  /// diffusivity alone). Joined vertices share theirs, so that sums over vertices are right.
  std::vector<double> vertex_area() const { return domain_.share_among_vertices(assembly_.area); }
  /// Only a shell has this one.
  std::vector<double> heat_capacity() const;
  /// Null for a shell.
  const SolidModel* solid() const { return assembly_.solid.get(); }

  /// The triangles of `mesh()` that are too large for some formula.
  std::vector<Unresolved> unresolved() const;
  /// After a pilot has run: as `MeshErrorEstimator::edges_for`.
  std::vector<double> edges_for(double goal, double least_share) const;
  /// After it has run: the vertices of `mesh()` that its rays put off by over that share of the
  /// span.
  BoolArray off_by_rays(double share) const;

  /// With a vertex for each unknown.
  const TriangleMesh& mesh() const { return domain_.mesh(); }
  /// Copies the fields as they are now within the device, and first makes `copy` if that is null.
  /// It holds each site's temperature, or else its first species, in `stored_scale()`, at
  /// `row_of_site()`.
  void copy_field(Field& copy) const;
  const StoredScale& stored_scale() const { return equation().scale(); }
  std::span<const Index> row_of_site() const { return assembly_.row_of_site(); }

  /// Before `run`: takes up a state that a run of this problem handed to its observer, on any
  /// device and with this end or an earlier one. Throws BadInput, with the cause, if it does not
  /// fit.
  void restore(SavedState state);
  /// The index of the frame that comes next.
  std::size_t next_frame() const { return frame_; }

  /// Before `run`: it will not estimate the error from its mesh or its rays.
  void leave_mesh_unjudged();

  /// Runs on to the end, once. Throws std::runtime_error if it cannot.
  void run(Observer& observer);
  /// So far, also after an exception.
  const RunTotals& totals() const { return totals_; }

 private:
  /// What is followed of one field.
  struct Monitor {
    Monitor(const Domain& domain, const AssembledField& own, const Device& device)
        : field(own), history(domain, own, device) {}

    const AssembledField& field;
    History history;
    /// Nothing for a species that stays put.
    std::optional<MeshErrorEstimator> estimator;
    /// In its own unit, as last judged; and the stored field's extremes then.
    double span = 0;
    Extremes judged;
  };

  HeatEquation& equation() const { return *assembled_.equation; }
  Field& state() { return assembled_.state; }

  // simulation.cpp
  void watch_sensors(const Problem& problem);
  void prepare(const Problem& problem, const SolverSettings& settings);
  /// `first` is as for `choose_method`.
  void choose_integrator(Method first);
  void advise() const;
  void run_steady(Observer& observer);
  void run_in_time(Observer& observer);
  /// Steps on from `now_`, over any breakpoints.
  void advance_to(double time, Observer& observer);
  /// What has just been stepped, from `now_` to `stop`.
  void judge_stretch(double stop, bool meets_breakpoint);
  /// Takes up the tables' pieces and the controls' states from `now_`.
  void enter();
  /// For the message of a failure: where a field is not finite, or furthest out.
  std::string worst_place();

  // simulation_state.cpp
  StateArchive archive_of(StateArchive::Direction direction, SavedState& state);
  void serialize(StateArchive& archive);
  /// What the first version of the state lacks.
  void serialize_accounts(StateArchive& archive);
  void offer_state(Observer& observer, bool is_last);

  // simulation_errors.cpp
  void make_gauges();
  /// Estimates the mesh's error in the fields as they are, unless they have changed little since
  /// the last.
  void judge_mesh(bool is_frame, double time);
  void judge_field(Monitor& monitor, const Temperatures& sites, double time);
  /// Notes what a source that ends at `stop` leaves in a wall of one layer by the next frame.
  void judge_pulse(double stop);
  void note_wall_error(const WallError& error);
  MeshError mesh_error() const;
  void check_balance(const FieldStatistics& first_field);
  void warn_of_rounding() const;

  // simulation_frames.cpp
  /// At `time`. Empty if no face sees another or the sun.
  std::vector<SiteIrradiation> irradiation_at(double time);
  /// In W/m^2, by unknown of the mesh.
  std::vector<double> absorbed_flux(const Temperatures& sites, RadiantLoads::Light light);
  /// Without their peaks.
  std::vector<FieldView> view(const Field& state);
  /// Throws std::runtime_error if a value is not finite.
  void check_values(int field, const FieldStatistics& statistics);
  /// For the History.
  FieldStatistics overall(const FieldView& view, FieldStatistics statistics) const;
  std::vector<double> read_sensors(double time, const Field& state);
  /// The history's row, now. It hands the frame to `observer`, if there is one.
  std::vector<double> observe(Observer* observer);
  void update_totals(std::span<const FieldView> views);
  std::optional<PeakSummary>& peaks_of(int field);

  const Domain& domain_;
  Notices& notices_;
  PhaseClock& clock_;
  TimeSettings time_;
  SolverSettings settings_;
  /// A temperature below this draws a warning, or with radiation ends the run.
  double absolute_zero_;
  bool radiates_;

  AssembledProblem assembled_;
  /// The first field's.
  const Assembly& assembly_ = assembled_.fields.front().assembly;
  std::deque<Monitor> monitors_;
  std::vector<std::string> columns_{"time"};
  std::optional<Measurements> measurements_;
  HeatFlux heat_flux_{domain_, assembly_.materials};
  Plan plan_;
  RunTotals totals_;
  /// Null unless the run follows peaks.
  std::unique_ptr<PeakTracker> peaks_;
  std::optional<RayGauge> ray_gauge_;
  std::optional<Controls> controls_;
  /// Each control's column, and a mark for every column that is one of them.
  std::vector<std::size_t> sensors_;
  std::vector<std::uint8_t> is_sensor_;
  /// One of these two.
  std::unique_ptr<Integrator> integrator_;
  std::unique_ptr<SteadyState> steady_state_;
  /// With enthalpy, what the last views read. For coupled fields, their rows in order.
  RawVector<double> host_values_;
  std::vector<Index> all_rows_;

  /// During `run`.
  Observer* observer_ = nullptr;
  std::size_t frame_ = 0;
  /// The start of the interval that the steps are in, or have come to.
  double now_ = 0;
  double last_breakpoint_ = 0;
  /// Sums of capacity times the stored field, and times its distance from its mean, at the start.
  double initial_heat_ = 0;
  double movable_heat_ = 0;
  /// The frame at which the mesh was last judged.
  std::size_t judged_frame_ = 0;
  /// The greatest so far.
  WallError wall_error_;
};

}  // namespace surfheat
