#include "sim/stepping/stage_runner.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace surfheat {
namespace {

/// Enough work that waiting for it costs nothing, and little enough to finish within a second or
/// so on a small GPU, or on two CPU cores.
std::int64_t stages_per_batch(const EquationTraits& traits) {
  // Divides by the usual numbers of stages that share a read of the weights.
  constexpr std::int64_t granule = 24;
  const std::int64_t rows_per_batch = traits.is_on_gpu ? 4'000'000'000 : 300'000'000;
  return granule * std::clamp<std::int64_t>(rows_per_batch / granule / traits.rows, 1, 170);
}

}  // namespace

StageRunner::StageRunner(HeatEquation& equation, WorkCounts& counts)
    : backend_(equation.backend()), counts_(counts), batch_(stages_per_batch(equation.traits())) {}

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

// Clenshaw's sum, with X = I + 2 J / L, whose spectrum lies in [-1, 1]:
//   b_k = c_k f + 2 X b_(k+1) - b_(k+2),   and p(X) f = c_0 f / 2 + X b_1 - b_2.
// The b_k are also the coefficients of a quotient, (p(X) - p(1)) f / (X - 1) = b_1 + 2 b_2 + 2 b_3
// + ..., which is the change's integral over the step, times L / 2.
// Clenshaw, "A Note on the Summation of Chebyshev Series", 1955.
void StageRunner::sum_series(const std::vector<double>& series, double scale, double fastest_rate,
                             double sum_factor, const RecurrenceFields& fields,
                             const std::function<void(double)>& done_share) {
  if (series.empty()) {
    backend_.combine({}, fields.current);
    return;
  }
  const std::int64_t degree = std::ssize(series) - 1;
  const auto stage_at = [&](std::int64_t stage) {
    const std::int64_t k = degree - 1 - stage;
    const double weight = k == 0 ? 1 : 2;
    const double applied = weight * 2 / fastest_rate;
    return Stage{.current = weight,
                 .previous = stage == 0 ? 0.0 : -1.0,
                 .applied = applied,
                 .forcing = weight / 2 * scale * series[k],
                 .summed = applied * sum_factor};
  };
  backend_.combine({{scale * series.back(), fields.forcing}}, fields.current);
  run(degree, stage_at, fields, done_share);
}

double longest_forcing(double rate_magnitude, double span, const EquationTraits& traits) {
  const double spans = traits.rounding > std::numeric_limits<double>::epsilon() ? 30 : 1e4;
  return rate_magnitude > 0 ? spans * span / rate_magnitude : HUGE_VAL;
}

}  // namespace surfheat
