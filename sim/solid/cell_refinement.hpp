#pragma once

#include <optional>
#include <vector>

#include "sim/solid/solid_domain.hpp"

namespace surfheat {

/// Whether a mask's own voxels can be the cells: they cannot if the user has chosen others, if they
/// are skewed, or if a material's direction is slanted to them. Throws SettingError.
bool keeps_voxels(const VoxelSolid& voxels, const Problem& problem);

/// The tree that a closed mesh starts with. `voxels` may be null. Throws SettingError.
CellTree first_tree(const TriangleMesh& mesh, const Problem& problem, const VoxelSolid* voxels);

/// For each vertex, the longest edge that suits the leaves which its triangles meet, or a step
/// towards that. Empty if all do.
std::vector<double> edges_for_tree(const TriangleMesh& mesh, const CellTree& tree);

/// By cell, as `ErrorGauge::sizes_for`: for the cells that are too large for a region or a formula
/// in the volume. Empty if none is.
std::vector<double> cells_to_resolve(const SolidDomain& solid, const Problem& problem);

/// About how many unknowns `split_cells` would add.
double unknowns_added_by(const SolidDomain& solid, const std::vector<double>& sizes);

/// A copy of the solid's tree, split for `sizes`, which are by cell. None if nothing needs that, or
/// may be split further than `least_width`.
std::optional<CellTree> split_cells(const SolidDomain& solid, const std::vector<double>& sizes,
                                    double least_width);

}  // namespace surfheat
