#include "sim/stepping/stage_runner.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace surfheat {
namespace {

/// Enough work that waiting for it costs nothing, and little enough to finish within a second or
/// so on a small GPU, or on two CPU cores.
std::int64_t stages_per_batch(const EquationFacts& facts) {
  // Divides by the usual numbers of stages that share a read of the weights.
  constexpr std::int64_t granule = 24;
  const std::int64_t rows_per_batch = facts.is_on_gpu ? 4'000'000'000 : 300'000'000;
  return granule * std::clamp<std::int64_t>(rows_per_batch / granule / facts.rows, 1, 170);
}

}  // namespace

StageRunner::StageRunner(HeatEquation& equation, WorkCounts& counts)
    : backend_(equation.backend()), counts_(counts), batch_(stages_per_batch(equation.facts())) {}

void StageRunner::run(std::int64_t count, const std::function<Stage(std::int64_t)>& stage_at,
                      const RecurrenceFields& fields,
                      const std::function<void(double)>& done_share) {
  std::vector<Stage> stages;
  for (std::int64_t done = 0; done < count;) {
    stages.resize(std::min(batch_, count - done));
    for (Stage& stage : stages) {
      stage = stage_at(done++);
    }
    backend_.run_stages(stages, fields.current, fields.previous, fields.forcing, fields.sum);
    counts_.stages += std::ssize(stages);
    unreported_ += std::ssize(stages);
    if (unreported_ >= batch_) {
      unreported_ = 0;
      backend_.wait();
      done_share(static_cast<double>(done) / static_cast<double>(count));
    }
  }
}

double longest_forcing(double rate_magnitude, double span, const EquationFacts& facts) {
  const double spans = facts.rounding > std::numeric_limits<double>::epsilon() ? 30 : 1e4;
  return rate_magnitude > 0 ? spans * span / rate_magnitude : HUGE_VAL;
}

}  // namespace surfheat
