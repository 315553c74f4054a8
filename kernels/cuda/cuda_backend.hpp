#pragma once

#include "kernels/device.hpp"

/// What the GPU's Device does, on the current CUDA device.
namespace surfheat::cuda {

std::unique_ptr<Backend> load(const PackedOperator& packed, Precision precision, StepKernel kernel);

std::unique_ptr<ColumnBackend> load_columns(const PackedOperator& packed, Precision precision);

std::unique_ptr<LoadedOctree> load(const Octree& tree);

std::unique_ptr<Renderer> make_renderer(Octree tree, Shading shading);
std::unique_ptr<rays::RayCaster> make_ray_caster(const rays::RayTree& tree,
                                                 const rays::PatchTree& patches);

std::vector<double> sample(const VoxelQueries& queries);

std::unique_ptr<FieldComparison> load_comparison(const VertexMatching& matching);

}  // namespace surfheat::cuda
