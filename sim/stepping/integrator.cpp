#include "sim/stepping/integrator.hpp"

#include <algorithm>
#include <cmath>

namespace surfheat {

void Integrator::run_stages(std::int64_t count, const std::function<Stage(std::int64_t)>& stage_at,
                            Field& current, Field& previous, const Field& forcing,
                            const std::function<void(double)>& done_share) {
  // Enough work that waiting for the GPU costs nothing, and little enough for two CPU cores to
  // finish in under a second.
  constexpr std::int64_t rows_per_batch = 100'000'000;
  const std::int64_t batch = std::clamp<std::int64_t>(rows_per_batch / facts_.rows, 16, 4096);

  std::vector<Stage> stages;
  for (std::int64_t done = 0; done < count;) {
    stages.resize(std::min(batch - unreported_stages_, count - done));
    for (Stage& stage : stages) {
      stage = stage_at(done++);
    }
    backend_.run_stages(stages, current, previous, forcing);
    unreported_stages_ += std::ssize(stages);
    if (unreported_stages_ == batch) {
      unreported_stages_ = 0;
      backend_.wait();
      done_share(static_cast<double>(done) / static_cast<double>(count));
    }
  }
  counts_.stages += count;
}

double steps_within(double duration, double longest) {
  constexpr double rounding = 1e-9;
  return std::max(1.0, std::ceil(duration / longest * (1 - rounding)));
}

}  // namespace surfheat
