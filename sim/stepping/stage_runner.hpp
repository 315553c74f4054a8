#pragma once

#include <cstdint>
#include <functional>

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// The arguments of Backend::run_stages.
struct RecurrenceFields {
  Field& current;
  Field& previous;
  const Field& forcing;
  const Field& sum;
};

/// Runs the stages of a recurrence in batches, between which a long run can report its progress.
class StageRunner {
 public:
  StageRunner(HeatEquation& equation, WorkCounts& counts);

  /// Runs `stage_at(0)` to `stage_at(count - 1)`, and calls `done_share` between batches.
  void run(std::int64_t count, const std::function<Stage(std::int64_t)>& stage_at,
           const RecurrenceFields& fields, const std::function<void(double)>& done_share);

  /// Sets `current` to `scale` p(J) `forcing`, for a series as in chebyshev_series.hpp whose z is
  /// for the decay rates up to `fastest_rate`. It adds to `sum` that times `sum_factor`, integrated
  /// over the step that p is for.
  void sum_series(const std::vector<double>& series, double scale, double fastest_rate,
                  double sum_factor, const RecurrenceFields& fields,
                  const std::function<void(double)>& done_share);

  /// How many stages run between two reports.
  std::int64_t batch() const { return batch_; }

 private:
  Backend& backend_;
  WorkCounts& counts_;
  std::int64_t batch_;
  /// Since the last report of progress.
  std::int64_t unreported_ = 0;
};

/// The longest time over which a recurrence may be forced by one rate f, of this magnitude. The
/// heat in its result is rounded like h f, which is large while the field is rough. This limit
/// keeps the heat to 1e-11, or 1e-5 in float32.
double longest_forcing(double rate_magnitude, double span, const EquationTraits& traits);

}  // namespace surfheat
