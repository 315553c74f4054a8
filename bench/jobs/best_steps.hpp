#pragma once

#include <string>

#include "bench/jobs/fixed_steps.hpp"

namespace surfheat::bench {

/// The error that both sides must keep at every vertex of every frame, as a share of the span.
inline constexpr double job_tolerance = 1e-4;

/// A job's frames, with an error far below the tolerance.
struct ExactFrames {
  /// The largest in any frame, as a share of its field's span up to that frame. It is infinite for
  /// a NaN.
  double error_of(const Frames& other) const;

  Frames frames;
  /// By frame and field.
  std::array<std::vector<double>, job_frames> spans;
};

struct MethodSteps {
  /// Stages in all.
  double work() const { return static_cast<double>(steps.stages.size()) * steps.count; }

  std::string method;
  FixedSteps steps;
  double error = 0;
};

struct BestSteps {
  /// Of Heun's method and RKC2, the one that meets the tolerance in the fewest stages. For species,
  /// whose steps accuracy may limit more than stability does, RK4 follows if it takes fewer still.
  std::vector<MethodSteps> methods;
  ExactFrames exact;
};

/// Each with its fewest steps, to within 3%. No decay rate of the job exceeds `stiffness` times the
/// matrix's, plus `load_decay`. It names each trial on the standard error.
BestSteps find_best_steps(const ScriptedJob& job, double end, double stiffness, double load_decay,
                          FixedStepper& stepper);

}  // namespace surfheat::bench
