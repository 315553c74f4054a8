#pragma once

#include "kernels/device.hpp"
#include "kernels/field_comparison.hpp"
#include "kernels/octree.hpp"
#include "kernels/render/renderer.hpp"
#include "kernels/voxel_queries.hpp"

#include <memory>
#include <vector>

namespace surfheat::cpu {

std::unique_ptr<ColumnBackend> load_columns(const PackedOperator& packed, Precision precision);

std::unique_ptr<Renderer> make_renderer(Octree tree, Shading shading);
std::unique_ptr<rays::RayCaster> make_ray_caster(const rays::RayTree& tree,
                                                 const rays::PatchTree& patches);

/// The image's value at each place.
std::vector<double> sample(const VoxelQueries& queries);

std::unique_ptr<FieldComparison> load_comparison(const VertexMatching& matching);

}  // namespace surfheat::cpu
