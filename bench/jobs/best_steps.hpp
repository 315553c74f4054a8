#pragma once

#include <string>

#include "bench/jobs/fixed_steps.hpp"

namespace surfheat::bench {

/// The error that both sides must keep at every vertex of every frame, as a share of the span.
inline constexpr double job_tolerance = 1e-4;

/// A job's frames, with an error far below the tolerance.
struct ExactFrames {
  /// The largest in any frame, as a share of the span up to that frame. It is infinite for a NaN.
  double error_of(const Frames& other) const;

  Frames frames;
  std::array<double, job_frames> spans{};
};

struct BestSteps {
  std::string method;
  FixedSteps steps;
  double error = 0;
  ExactFrames exact;
};

/// Of Heun's method and RKC2, the one that meets the tolerance in the fewest stages, with its
/// fewest steps to within 3%. No decay rate of the job exceeds `stiffness` times the matrix's.
BestSteps find_best_steps(const ScriptedJob& job, double end, double stiffness,
                          FixedStepper& stepper);

}  // namespace surfheat::bench
