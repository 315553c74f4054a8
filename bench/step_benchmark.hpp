#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/device.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat::bench {

/// One kind of stage, in one precision, by one implementation.
struct StepTiming {
  std::string stage;
  Precision precision = Precision::float64;
  std::string implementation;
  /// For one stage: the median of several rounds.
  double seconds = 0;
  /// The largest difference from the first implementation's result, over that result's magnitude.
  double difference = 0;
  /// The least that a stage must move to and from memory, for surfheat's kernels; else zero.
  double bytes = 0;
  std::optional<PatchStatistics> patches;
};

/// Times an Euler step, and a stage of the default method without and with convection, on random
/// fields. The baseline in the same vertex order comes first: cuSPARSE on a GPU, else Eigen. Throws
/// if two implementations disagree.
std::vector<StepTiming> time_steps(const TriangleMesh& mesh, const Device& device);

}  // namespace surfheat::bench
