#include "sim/stepping/integrator.hpp"

#include <algorithm>
#include <cmath>

namespace surfheat {
namespace {

/// Enough work that waiting for the GPU costs nothing, and little enough for two CPU cores to
/// finish in under a second.
constexpr std::int64_t rows_per_batch = 100'000'000;

}  // namespace

StageRunner::StageRunner(HeatEquation& equation, WorkCounts& counts)
    : backend_(equation.backend()),
      counts_(counts),
      batch_(std::clamp<std::int64_t>(rows_per_batch / equation.facts().rows, 16, 4096)) {}

void StageRunner::run(std::int64_t count, const std::function<Stage(std::int64_t)>& stage_at,
                      Field& current, Field& previous, const Field& forcing,
                      const std::function<void(double)>& done_share) {
  std::vector<Stage> stages;
  for (std::int64_t done = 0; done < count;) {
    stages.resize(std::min(batch_ - unreported_, count - done));
    for (Stage& stage : stages) {
      stage = stage_at(done++);
    }
    backend_.run_stages(stages, current, previous, forcing, nullptr);
    counts_.stages += std::ssize(stages);
    unreported_ += std::ssize(stages);
    if (unreported_ == batch_) {
      unreported_ = 0;
      backend_.wait();
      done_share(static_cast<double>(done) / static_cast<double>(count));
    }
  }
}

double steps_within(double duration, double longest) {
  constexpr double rounding = 1e-9;
  return std::max(1.0, std::ceil(duration / longest * (1 - rounding)));
}

}  // namespace surfheat
