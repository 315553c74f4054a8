#include "bench/jobs/job_run.hpp"

#include <algorithm>

#include "sim/simulation.hpp"

namespace surfheat::bench {
namespace {

constexpr double join_nothing = -1;

struct KeptFrames final : Observer {
  KeptFrames(const std::vector<std::string>& fields, const RowOrder& rows)
      : names(fields), order(rows) {}

  void on_frame(const Frame& frame) override {
    if (frame.time() > 0) {
      frames.emplace_back();
      for (const std::string& name : names) {
        std::ranges::copy(order.to_rows(frame.field(name)), std::back_inserter(frames.back()));
      }
    }
  }

  const std::vector<std::string>& names;
  const RowOrder& order;
  std::vector<std::vector<double>> frames;
};

}  // namespace

JobRun::JobRun(const Job& job, const Surface& surface)
    : problem(problem_of(job, surface.mesh.vertex_count())),
      domain(surface, problem, join_nothing, unheard),
      order(octree_order(surface.mesh)) {
  std::vector<Index> unknowns(order.vertex_of_row.size());
  std::ranges::transform(order.vertex_of_row, unknowns.begin(),
                         [&](Index vertex) { return domain.clean().vertex_of[vertex]; });
  unknown_order = RowOrder(unknowns);

  const auto take_at_vertices = [&](std::vector<InitialTemperature>& initial) {
    const auto formula = std::get<Expression>(initial.front().temperature.source);
    std::vector<double> values(surface.mesh.points.size());
    std::ranges::transform(surface.mesh.points, values.begin(),
                           [&](const Vec3& point) { return formula({.position = point}); });
    std::ranges::copy(order.to_rows(values), std::back_inserter(start));
    initial = {{VertexValues{std::move(values)}}};
  };
  if (problem.has_temperature) {
    take_at_vertices(problem.initial);
  }
  for (Species& species : problem.species) {
    take_at_vertices(species.initial);
  }
}

Timing JobRun::simulate(const Device& device, const std::vector<std::string>& names,
                        std::vector<std::vector<double>>& frames) const {
  std::vector<Timing> runs(device.kind() == "cuda" ? 3 : 1);
  for (Timing& run : runs) {
    Notices notices;
    KeptFrames observer(names, order);
    PhaseClock clock;
    Simulation simulation(domain, problem, settings, device, notices, clock);
    simulation.run(observer);
    frames = std::move(observer.frames);
    const WorkCounts& counts = simulation.totals().counts;
    const PhaseClock::Seconds& phases = clock.seconds();
    run = {"surfheat " + device.kind(),
           std::ranges::find(phases, "step", &PhaseClock::Seconds::value_type::first)->second,
           phases,
           {{"steps", static_cast<double>(counts.steps)},
            {"stages", static_cast<double>(counts.stages)},
            {"iterations", static_cast<double>(counts.iterations)}}};
  }
  return median_of(runs);
}

std::vector<std::string> JobRun::field_names() const {
  std::vector<std::string> names(problem.has_temperature ? 1 : 0, "temperature");
  std::ranges::transform(problem.species, std::back_inserter(names), &Species::name);
  return names;
}

}  // namespace surfheat::bench
