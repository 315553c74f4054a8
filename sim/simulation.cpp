#include "sim/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "kernels/parallel.hpp"
#include "mesh/packing.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "sim/model/setting_error.hpp"
#include "sim/probes.hpp"
#include "sim/spectrum.hpp"
#include "sim/stepping/chebyshev.hpp"
#include "sim/stepping/euler.hpp"

namespace surfheat {
namespace {

/// What a square metre of the surface stores, in J/K, and what a square of it conducts, in W/K.
struct Sheet {
  double capacity;
  double conductance;
};

Sheet sheet_of(const Material& material) {
  if (const auto* wall = std::get_if<Thermal>(&material)) {
    return {wall->density * wall->specific_heat * wall->thickness,
            wall->conductivity * wall->thickness};
  }
  return {1, std::get<Diffusive>(material).diffusivity};
}

double sum_of(const std::vector<double>& values) {
  return parallel_sum(values.size(), [&](std::size_t i) { return values[i]; });
}

Plan describe(const Problem& problem, const std::vector<double>& area, double metres) {
  const Sheet sheet = sheet_of(problem.material);
  Plan plan;
  plan.unknowns = count_of(area);
  plan.area = sum_of(area);
  plan.diffusivity = sheet.conductance / sheet.capacity;
  plan.diffusion_length = std::sqrt(plan.diffusivity * problem.time.frame_times.back()) / metres;
  if (const auto* wall = std::get_if<Thermal>(&problem.material)) {
    plan.thickness = wall->thickness / metres;
    plan.mass = wall->density * wall->thickness * plan.area * metres * metres;
  }
  return plan;
}

}  // namespace

Simulation::Simulation(const Domain& domain, const Problem& problem, const SolverSettings& settings,
                       const Device& device, Notices& notices, PhaseClock& clock)
    : domain_(domain), clock_(clock), frame_times_(problem.time.frame_times) {
  clock.enter("assemble");
  const std::vector<double> initial =
      domain.evaluate(problem.initial_temperature, "initial.temperature");
  const double metres = metres_per(domain.surface().unit.value());
  const Sheet sheet = sheet_of(problem.material);
  auto [conductances, area] = delaunay_operator(domain.mesh());
  area_ = std::move(area);
  capacity_.resize(area_.size());
  parallel_for(count_of(area_), [&, &rows = conductances](Index unknown) {
    capacity_[unknown] = sheet.capacity * area_[unknown] * metres * metres;
    for (Neighbour& neighbour : rows[unknown]) {
      neighbour.weight *= sheet.conductance;
    }
  });
  total_capacity_ = sum_of(capacity_);
  plan_ = describe(problem, area_, metres);
  facts_ = {.rows = count_of(area_),
            .fastest_rate = fastest_rate_bound(conductances, capacity_),
            .least_capacity = std::ranges::min(capacity_)};

  clock.enter("pack");
  const RowOrder order = group_by_valence(octree_order(domain.mesh()), conductances);
  row_of_vertex_ = domain.unknown_of_vertex();
  parallel_for(count_of(row_of_vertex_), [&](Index vertex) {
    Index& row = row_of_vertex_[vertex];
    row = row == no_index ? no_index : order.row_of_vertex[row];
  });
  for (const LocatedProbe& probe : locate_probes(problem.probes, domain.mesh(), device)) {
    for (int corner = 0; corner < 3; ++corner) {
      probe_rows_.push_back(order.row_of_vertex[probe.vertices[corner]]);
      probe_weights_.push_back(probe.weights[corner]);
    }
  }
  for (const Probe& probe : problem.probes) {
    history_columns_.push_back("probe:" + probe.name);
  }

  backend_ =
      device.load(pack(conductances, capacity_, area_, order), settings.precision, settings.kernel);
  plan_.kernel = backend_->kernel_name();
  start_from(initial, order.vertex_of_row);
  choose_integrator(problem.time, settings);
  if (settings.precision == Precision::float32 && settings.tolerance < 1e-6) {
    notices.warn("float32 rounding exceeds a solver.tolerance below 1e-6; use float64 to meet it");
  }
}

void Simulation::start_from(const std::vector<double>& temperature,
                            const std::vector<Index>& vertex_of_row) {
  const auto [lowest, highest] = std::ranges::minmax(temperature);
  const double heat =
      parallel_sum(facts_.rows, [&](Index i) { return capacity_[i] * temperature[i]; });
  if (!std::isfinite(heat) || !std::isfinite(highest - lowest)) {
    throw SettingError("initial.temperature", "the values are too large to compute with");
  }
  scale_ =
      StoredScale::around(std::clamp(heat / total_capacity_, lowest, highest), highest - lowest);
  facts_.span = (highest - lowest) / scale_.unit;
  movable_heat_ = parallel_sum(
      facts_.rows, [&](Index i) { return capacity_[i] * std::abs(scale_.stored(temperature[i])); });

  std::vector<double> stored(temperature.size());
  parallel_for(facts_.rows,
               [&](Index row) { stored[row] = scale_.stored(temperature[vertex_of_row[row]]); });
  field_ = backend_->make_field();
  backend_->upload(stored, field_);
  initial_heat_ = backend_->statistics(field_).capacity_sum;
}

void Simulation::choose_integrator(const TimeSettings& time, const SolverSettings& settings) {
  if (settings.method == Method::euler) {
    plan_.method = Method::euler;
    plan_.estimated_stages = EulerIntegrator::estimated_stages(facts_, time, settings);
    integrator_ = std::make_unique<EulerIntegrator>(*backend_, facts_, time, settings);
  } else {
    plan_.method = Method::chebyshev;
    plan_.estimated_stages = ChebyshevIntegrator::estimated_stages(facts_, time, settings);
    integrator_ = std::make_unique<ChebyshevIntegrator>(*backend_, facts_, time, settings);
  }
  // At a microsecond each, which no device reaches, this many take over a week.
  constexpr double most_stages = 1e12;
  if (!(plan_.estimated_stages <= most_stages)) {
    throw SettingError("time", fmt::format("the run would take {:.1g} products with the operator; "
                                           "check the units, the material and the step",
                                           plan_.estimated_stages));
  }
}

void Simulation::run(Observer& observer) {
  hand_over_frame(frame_times_.front(), observer);
  for (std::size_t frame = 1; frame < frame_times_.size(); ++frame) {
    clock_.enter("step");
    integrator_->advance(field_, frame_times_[frame - 1], frame_times_[frame],
                         [&](double time) { observer.on_progress(time); });
    backend_->wait();
    hand_over_frame(frame_times_[frame], observer);
  }
}

void Simulation::hand_over_frame(double time, Observer& observer) {
  clock_.enter("write");
  const FieldStatistics field = backend_->statistics(field_);
  if (!std::isfinite(field.capacity_sum)) {
    throw std::runtime_error(fmt::format("the temperature is not finite at t = {:g} s", time));
  }
  totals_.counts = integrator_->counts();
  if (movable_heat_ > 0) {
    totals_.energy_balance_error = std::max(
        totals_.energy_balance_error, std::abs(field.capacity_sum - initial_heat_) / movable_heat_);
  }

  const std::vector<double> stored = backend_->download(field_);
  std::vector<double> temperature(row_of_vertex_.size());
  parallel_for(count_of(temperature), [&](Index vertex) {
    const Index row = row_of_vertex_[vertex];
    temperature[vertex] = row == no_index ? std::numeric_limits<double>::quiet_NaN()
                                          : scale_.temperature(stored[row]);
  });
  const std::vector<double> history = history_row(time, field);
  observer.on_frame({time, temperature, history});
}

std::vector<double> Simulation::history_row(double time, const FieldStatistics& field) {
  std::vector<double> row{
      time, scale_.temperature(field.min), scale_.temperature(field.max),
      scale_.temperature(field.area_sum / plan_.area),
      total_capacity_ * scale_.temperature(field.capacity_sum / total_capacity_)};
  const std::vector<double> corners = backend_->gather(field_, probe_rows_);
  for (std::size_t first = 0; first < corners.size(); first += 3) {
    double stored = 0;
    for (std::size_t i = first; i < first + 3; ++i) {
      stored += probe_weights_[i] * corners[i];
    }
    row.push_back(scale_.temperature(stored));
  }
  return row;
}

}  // namespace surfheat
