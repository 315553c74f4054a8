#pragma once

#include <string>
#include <vector>

#include "bench/rows.hpp"
#include "sim/model/problem.hpp"

namespace surfheat::bench {

/// The error that both sides must keep at every vertex, as a share of the span.
inline constexpr double solve_tolerance = 1e-4;
inline constexpr int solve_rounds = 3;

struct Solution {
  Timing timing;
  /// By vertex.
  std::vector<double> field;
};

/// What solutions are checked against.
struct Reference {
  /// The largest difference, as a share of the span. It is infinite for a NaN.
  double error_of(const std::vector<double>& other) const;

  std::vector<double> field;
  double span = 1;
};

/// A material in which a second of diffusion is one squared unit of the specimen's coordinates.
Material unit_diffusivity(const Specimen& specimen);

/// How much faster than the best baseline each back end should be. Zero sets no target.
struct SpeedUps {
  double cuda = 0;
  double cpu = 0;
};

/// Solves the problem on each device as `surfheat run` does, and reports that beside the
/// baselines. The targets hold from a million vertices up.
void compare_with_surfheat(Workbench& bench, const std::string& work, const Specimen& specimen,
                           const Problem& problem, std::vector<Solution> baselines,
                           const Reference& reference, const SpeedUps& targets);

}  // namespace surfheat::bench
