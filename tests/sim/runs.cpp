#include "tests/sim/runs.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/shapes.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {

void Outcome::on_frame(const Frame& frame) {
  frames.push_back(frame.temperature());
  last_flux = frame.heat_flux();
  for (auto& [name, values] : last_peaks) {
    values = frame.field(name);
  }
  history.emplace_back(frame.history().begin(), frame.history().end());
}

std::vector<double> Outcome::column(const std::string& name) const {
  const auto index = static_cast<std::size_t>(std::ranges::find(columns, name) - columns.begin());
  std::vector<double> values(history.size());
  std::ranges::transform(history, values.begin(), [&](const auto& row) { return row.at(index); });
  return values;
}

Surface in_metres(TriangleMesh mesh) {
  return {.mesh = std::move(mesh), .unit = LengthUnit::m};
}

Surface rough_sphere(int subdivisions, unsigned seed) {
  TriangleMesh mesh = make_sphere(subdivisions);
  const double reach = 0.35 / std::exp2(subdivisions);
  const std::vector<double> moves = random_values(3 * mesh.points.size(), seed, -reach, reach);
  for (std::size_t i = 0; i < mesh.points.size(); ++i) {
    mesh.points[i] += Vec3{moves[3 * i], moves[3 * i + 1], moves[3 * i + 2]};
  }
  return in_metres(std::move(mesh));
}

Expression formula(const std::string& text) {
  using enum Variable;
  return Expression(text, {x, y, z, nx, ny, nz, time, temperature});
}

Value keyed(Value value, std::string key) {
  value.key = std::move(key);
  return value;
}

Problem diffusion_of(Value initial, std::vector<double> frame_times) {
  return {.material = Material::diffusive(1.0),
          .initial = {{keyed(std::move(initial), "initial.temperature")}},
          .time = {.frame_times = std::move(frame_times)}};
}

Outcome simulate(const Surface& surface, const Problem& problem, const SolverSettings& settings,
                 const Device& device) {
  RecordedNotices notices;
  PhaseClock clock;
  const Domain domain(surface, problem, std::nullopt, notices);
  Simulation simulation(domain, problem, settings, device, notices, clock);
  Outcome run;
  if (problem.follows_peaks) {
    run.last_peaks = {{"peak_temperature", {}}, {"peak_time", {}}};
  }
  for (const Threshold& threshold : problem.thresholds) {
    run.last_peaks[threshold.name] = {};
  }
  simulation.run(run);
  run.columns = simulation.history_columns();
  run.vertex_area = simulation.vertex_area();
  run.heat_capacity = simulation.heat_capacity();
  run.plan = simulation.plan();
  run.totals = simulation.totals();
  run.warnings = notices.warnings;
  return run;
}

}  // namespace surfheat::test
