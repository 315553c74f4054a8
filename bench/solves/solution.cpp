#include "bench/solves/solution.hpp"

#include <cmath>

#include "bench/stopwatch.hpp"
#include "sim/simulation.hpp"

namespace surfheat::bench {
namespace {

struct FinalField final : Observer {
  explicit FinalField(double end_time) : end(end_time) {}

  void on_frame(const Frame& frame) override {
    if (frame.time() == end) {
      field = frame.temperature();
    }
  }

  double end;
  std::vector<double> field;
};

Solution simulate(const Surface& surface, const Problem& problem, const Device& device) {
  // As for any mask, no vertices are joined.
  constexpr double join_tolerance = -1;
  Notices unheard;
  FinalField observer(problem.time.frame_times.back());
  PhaseClock clock;
  const Stopwatch watch;
  clock.enter("domain");
  const Domain domain(surface, problem, join_tolerance, unheard, nullptr, false,
                      {device.processor()});
  Simulation simulation(domain, problem, {.tolerance = solve_tolerance}, device, unheard, clock);
  simulation.run(observer);

  Timing timing{"surfheat " + device.kind(), watch.seconds(), clock.seconds()};
  const WorkCounts& counts = simulation.totals().counts;
  timing.figures = {{"stages", static_cast<double>(counts.stages)},
                    {"iterations", static_cast<double>(counts.iterations)}};
  return {timing, std::move(observer.field)};
}

Solution median_run(const Surface& surface, const Problem& problem, const Device& device) {
  std::vector<Solution> runs(solve_rounds);
  std::ranges::generate(runs, [&] { return simulate(surface, problem, device); });
  const double first = runs.front().timing.seconds;
  std::ranges::sort(runs, {}, [](const Solution& run) { return run.timing.seconds; });
  Solution& median = runs[solve_rounds / 2];
  median.timing.figures.emplace_back("first run", first);
  return std::move(median);
}

}  // namespace

double Reference::error_of(const std::vector<double>& other) const {
  double largest = 0;
  for (std::size_t i = 0; i < field.size(); ++i) {
    const double gap = std::abs(other.at(i) - field[i]);
    largest = std::max(largest, std::isnan(gap) ? HUGE_VAL : gap);
  }
  return largest / span;
}

Material unit_diffusivity(const Specimen& specimen) {
  return Material::diffusive(std::pow(metres_per(specimen.surface.unit.value()), 2));
}

void compare_with_surfheat(Workbench& bench, const std::string& work, const Specimen& specimen,
                           const Problem& problem, std::vector<Solution> baselines,
                           const Reference& reference, const SpeedUps& targets) {
  Result result{work, specimen.name, specimen.surface.mesh.vertex_count()};
  double to_beat = HUGE_VAL;
  for (const Solution& baseline : baselines) {
    to_beat = std::min(to_beat, baseline.timing.seconds);
  }
  const auto add = [&](Solution& solution) {
    Timing& timing = solution.timing;
    if (baselines.empty()) {
      result.timings.push_back(timing);
      return;
    }
    timing.figures.emplace(timing.figures.begin(), "speed-up", to_beat / timing.seconds);
    result.timings.push_back(timing);
    result.checks.push_back(Bound::at_most("error of " + timing.implementation,
                                           reference.error_of(solution.field), solve_tolerance));
  };
  std::ranges::for_each(baselines, add);
  for (const auto& device : bench.devices) {
    Solution ours = median_run(specimen.surface, problem, *device);
    add(ours);
    const double target = device->kind() == "cuda" ? targets.cuda : targets.cpu;
    if (!baselines.empty() && target > 0 && result.vertices >= 1'000'000) {
      result.targets.push_back(Bound::at_least("speed-up of " + device->kind() + " over CHOLMOD",
                                               to_beat / ours.timing.seconds, target));
    }
  }
  bench.report.add(result);
}

}  // namespace surfheat::bench
