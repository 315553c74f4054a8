#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/device.hpp"
#include "sim/domain.hpp"
#include "sim/model/solver_settings.hpp"
#include "sim/phase_clock.hpp"
#include "sim/stepping/integrator.hpp"
#include "sim/stored_scale.hpp"

namespace surfheat {

/// The state at one saved time. It is valid only during the call that hands it over.
struct Frame {
  double time = 0;
  /// In the user's vertex order, and NaN at unused vertices.
  std::span<const double> temperature;
  /// One number for each of Simulation::history_columns().
  std::span<const double> history;
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_frame(const Frame& frame) = 0;
  /// Between frames, with the simulated time reached. An exception ends the run.
  virtual void on_progress(double /*time*/) {}
};

/// What a run is going to do. Lengths and areas are in the geometry's unit.
struct Plan {
  Method method = Method::chebyshev;
  /// The step kernel: "texture", "plain", or the CPU's instruction set.
  std::string kernel;
  Index unknowns = 0;
  double area = 0;
  /// Empty with diffusivity alone, as is `mass`.
  std::optional<double> thickness;
  /// kg
  std::optional<double> mass;
  /// m^2/s
  double diffusivity = 0;
  /// sqrt(diffusivity * end time).
  double diffusion_length = 0;
  /// About how many products with the operator it takes.
  double estimated_stages = 0;
};

struct RunTotals {
  StepCounts counts;
  /// The greatest change in total energy at any frame, as a share of the energy that could move:
  /// the sum of capacity * |T - mean T| at the start.
  double energy_balance_error = 0;
};

/// Heat flow on an insulated surface of one material.
class Simulation {
 public:
  /// Assembles the problem and loads it on `device`. Every fault of the input shows here, as a
  /// SettingError. `domain` and `clock` must outlive the simulation.
  Simulation(const Domain& domain, const Problem& problem, const SolverSettings& settings,
             const Device& device, Notices& notices, PhaseClock& clock);

  const Plan& plan() const { return plan_; }
  const std::vector<std::string>& history_columns() const { return history_columns_; }

  /// The solver's own weights, in the user's vertex order: unit squared, and J/K (or m^2 with
  /// diffusivity alone). Joined vertices share theirs, so that sums over vertices are right.
  std::vector<double> vertex_area() const { return domain_.share_among_vertices(area_); }
  std::vector<double> heat_capacity() const { return domain_.share_among_vertices(capacity_); }

  /// Runs from the start to the end, once.
  void run(Observer& observer);
  /// Up to the last frame, also after an exception.
  const RunTotals& totals() const { return totals_; }

 private:
  void start_from(const std::vector<double>& temperature, const std::vector<Index>& vertex_of_row);
  void choose_integrator(const TimeSettings& time, const SolverSettings& settings);
  void hand_over_frame(double time, Observer& observer);
  std::vector<double> history_row(double time, const FieldStatistics& field);

  const Domain& domain_;
  PhaseClock& clock_;
  std::vector<double> frame_times_;
  std::vector<std::string> history_columns_{"time", "min", "max", "mean", "energy"};
  Plan plan_;
  RunTotals totals_;

  /// By unknown.
  std::vector<double> area_;
  std::vector<double> capacity_;
  double total_capacity_ = 0;
  /// By the user's vertex.
  std::vector<Index> row_of_vertex_;
  /// Three of each for every probe.
  std::vector<Index> probe_rows_;
  std::vector<double> probe_weights_;

  SystemFacts facts_;
  StoredScale scale_;
  /// Sums of capacity times the stored field, and times its magnitude, at the start.
  double initial_heat_ = 0;
  double movable_heat_ = 0;

  std::unique_ptr<Backend> backend_;
  Field field_;
  std::unique_ptr<Integrator> integrator_;
};

}  // namespace surfheat
