#pragma once

#include "kernels/device.hpp"

/// What the GPU's Device does, on the current CUDA device.
namespace surfheat::cuda {

std::unique_ptr<Backend> load(const PackedOperator& packed, Precision precision, StepKernel kernel);

std::vector<SurfacePoint> nearest_points(const Octree& tree, const std::vector<Vec3>& queries);

}  // namespace surfheat::cuda
