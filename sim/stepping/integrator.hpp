#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "kernels/backend.hpp"
#include "sim/model/problem.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat {

/// What an integrator must know about du/dt = A u beyond the back end that applies A.
struct SystemFacts {
  Index rows = 0;
  /// No mode decays faster, in 1/s.
  double fastest_rate = 0;
  double least_capacity = 0;
  /// The range of the initial field, to which the tolerance refers, in the field's stored scale.
  double span = 0;
};

struct StepCounts {
  std::int64_t steps = 0;
  /// Products with the operator.
  std::int64_t stages = 0;
};

/// Is told, a few times a second, the simulated time that the work has reached.
using ProgressCallback = std::function<void(double time)>;

/// Carries a field through time on a back end.
class Integrator {
 public:
  virtual ~Integrator() = default;

  /// From one frame's time to the next one's, exactly.
  virtual void advance(Field& field, double from, double to, const ProgressCallback& progress) = 0;

  const StepCounts& counts() const { return counts_; }

 protected:
  Integrator(Backend& backend, const SystemFacts& facts) : backend_(backend), facts_(facts) {}

  Backend& backend() { return backend_; }
  const SystemFacts& facts() const { return facts_; }
  void count_steps(std::int64_t steps) { counts_.steps += steps; }

  /// Runs `stage_at(0)` to `stage_at(count - 1)`, and calls `done_share` between batches of them.
  void run_stages(std::int64_t count, const std::function<Stage(std::int64_t)>& stage_at,
                  Field& current, Field& previous, const Field& forcing,
                  const std::function<void(double)>& done_share);

 private:
  Backend& backend_;
  SystemFacts facts_;
  StepCounts counts_;
  /// Since the last report of progress.
  std::int64_t unreported_stages_ = 0;
};

/// The fewest equal steps over `duration` that are none longer than `longest`, rounding apart.
double steps_within(double duration, double longest);

}  // namespace surfheat
