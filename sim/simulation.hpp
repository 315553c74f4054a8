#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/adaptation/mesh_error.hpp"
#include "sim/frame.hpp"
#include "sim/history.hpp"
#include "sim/plan.hpp"
#include "sim/radiation/ray_gauge.hpp"
#include "sim/steady_state.hpp"
#include "sim/stepping/peak_tracker.hpp"

namespace surfheat {

struct RunTotals {
  /// The last one used.
  Method method = Method::implicit;
  WorkCounts counts;
  /// Joules in, for each condition. Empty for a steady state.
  std::vector<double> energy;
  /// The greatest gap, at any frame, between the change in stored energy and what the conditions
  /// brought. It is a share of the energy moved: all that crossed them either way, and the sum of
  /// capacity * |T - mean T| at the start. For a steady state: the net watts, as a share of all.
  double energy_balance_error = 0;
  /// The root mean square distance from the measured curve, once the run is complete.
  std::optional<double> misfit;
  /// Up to the last frame, if the run follows peaks.
  std::optional<PeakSummary> peaks;
  /// Up to the last frame.
  MeshError mesh_error;
};

/// What lies behind a domain's surface: a wall of so many layers, or a solid. And what it sees.
struct Interior {
  int wall_layers = 1;
  const SolidDomain* solid = nullptr;
  Sight sight;
};

/// Heat flow in a shell or a solid, in time or steady.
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
  const std::vector<std::string>& history_columns() const { return history_->columns(); }

  /// The solver's own weights, in the user's vertex order: unit squared, and J/K (or m^2 with
  /// diffusivity alone). Joined vertices share theirs, so that sums over vertices are right.
  std::vector<double> vertex_area() const { return domain_.share_among_vertices(assembly_.area); }
  /// Only a shell has this one.
  std::vector<double> heat_capacity() const;
  /// Null for a shell.
  const SolidModel* solid() const { return assembly_.solid.get(); }

  /// The triangles of `mesh()` that are too large for some formula.
  const std::vector<Unresolved>& unresolved() const { return assembly_.unresolved; }
  /// After a pilot has run: as `MeshErrorEstimator::edges_for`.
  std::vector<double> edges_for(double goal, double least_share) const {
    return estimator_->edges_for(goal, span_, least_share);
  }
  /// After it has run: the vertices of `mesh()` that its rays put off by over that share of the
  /// span.
  BoolArray off_by_rays(double share) const;

  /// With a vertex for each unknown.
  const TriangleMesh& mesh() const { return domain_.mesh(); }
  /// Copies the field as it is now within the device, and first makes `copy` if that is null. It
  /// holds each site's temperature in `stored_scale()`, at `row_of_site()`.
  void copy_field(Field& copy) const;
  const StoredScale& stored_scale() const { return equation().scale(); }
  const std::vector<Index>& row_of_site() const { return assembly_.row_of_site(); }

  /// Before `run`: takes up a state that a run of this problem handed to its observer, on any
  /// device and with this end or an earlier one. Throws BadInput, with the cause, if it does not
  /// fit.
  void restore(SavedState state);
  /// The index of the frame that comes next.
  std::size_t next_frame() const { return frame_; }

  /// Runs on to the end, once. Throws std::runtime_error if it cannot.
  void run(Observer& observer);
  /// So far, also after an exception.
  const RunTotals& totals() const { return totals_; }

 private:
  HeatEquation& equation() const { return *assembly_.equation; }
  void prepare(const Problem& problem, const SolverSettings& settings);
  /// `first` is as for `choose_method`.
  void choose_integrator(Method first);
  void serialize(StateArchive& archive);
  /// What the first version of the state lacks.
  void serialize_accounts(StateArchive& archive);
  void offer_state(Observer& observer, bool is_last);
  void run_steady(Observer& observer);
  void run_in_time(Observer& observer);
  /// Steps on from `now_`, over any breakpoints.
  void advance_to(double time, Observer& observer);
  /// For the message of a failure: where the field is not finite, or furthest out.
  std::string worst_place();
  /// Estimates the mesh's error in the field as it is, unless it has changed little since the last.
  void judge_mesh(bool is_frame, double time);
  /// Notes what a source that ends at `stop` leaves in a wall of one layer by the next frame.
  void judge_pulse(double stop);
  void note_wall_error(const WallError& error);
  /// At `time`. Empty if no face sees another or the sun.
  std::vector<SiteIrradiation> irradiation_at(double time);
  /// In W/m^2, by unknown of the mesh.
  std::vector<double> absorbed_flux(const Temperatures& sites, RadiantLoads::Light light);
  void advise() const;
  void check_balance(const FieldStatistics& field);
  void warn_of_rounding() const;
  FieldStatistics statistics() const { return equation().backend().statistics(assembly_.field); }
  Temperatures view_sites();
  /// By site, and valid until the field changes. Throws std::runtime_error if one is not finite.
  Temperatures fetch_temperatures(const FieldStatistics& field);
  /// The history's row, now. It hands the frame to `observer`, if there is one.
  std::vector<double> observe(Observer* observer);

  const Domain& domain_;
  Notices& notices_;
  PhaseClock& clock_;
  TimeSettings time_;
  SolverSettings settings_;
  std::optional<MeasuredCurve> measured_;
  std::size_t measured_column_ = 0;
  std::vector<Threshold> thresholds_;
  /// A temperature below this draws a warning, or with radiation ends the run.
  double absolute_zero_;
  bool radiates_;

  Assembly assembly_;
  std::optional<History> history_;
  HeatFlux heat_flux_{domain_, assembly_.materials};
  Plan plan_;
  RunTotals totals_;
  /// Null unless the run follows peaks.
  std::unique_ptr<PeakTracker> peaks_;
  std::optional<MeshErrorEstimator> estimator_;
  std::optional<RayGauge> ray_gauge_;
  /// One of these two.
  std::unique_ptr<Integrator> integrator_;
  std::unique_ptr<SteadyState> steady_state_;

  /// During `run`.
  Observer* observer_ = nullptr;
  std::size_t frame_ = 0;
  /// How many measurements have been compared, and the sum of their squared distances.
  std::size_t measurement_ = 0;
  double misfit_squares_ = 0;
  /// The start of the interval that the steps are in, or have come to.
  double now_ = 0;
  double last_breakpoint_ = 0;
  /// Sums of capacity times the stored field, and times its distance from its mean, at the start.
  double initial_heat_ = 0;
  double movable_heat_ = 0;
  /// In kelvin, as last judged; the frame of that, and the stored field's extremes then.
  double span_ = 0;
  std::size_t judged_frame_ = 0;
  Extremes judged_;
  /// The greatest so far.
  WallError wall_error_;
};

}  // namespace surfheat
