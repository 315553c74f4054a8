#pragma once

#include <memory>
#include <optional>

#include "mesh/mask/selection.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

struct VoxelSolid;

enum class GeometryKind { mask, mesh, result };

/// The voxels that a surface was made from, so that their image is known when it is met again.
struct MaskOrigin {
  Selection selection;
  /// If it replaced the image's own.
  std::optional<Vec3> spacing;
  /// Of the selected voxels.
  std::uint32_t checksum = 0;
};

/// A surface, and what a run must know of where it came from.
struct Geometry {
  GeometryKind kind = GeometryKind::mesh;
  Surface surface;
  /// For `clean_mesh`. A mask's vertices are never joined: its voxels decide what touches.
  std::optional<double> join_tolerance;
  /// As it was read.
  Index input_vertices = 0;
  /// Neither the mask nor the user has told its voxels' size.
  bool is_in_voxels = false;
  /// Only for a surface that is kept in memory.
  std::optional<MaskOrigin> origin;
  /// Only for a solid: a mask's voxels; or how close a mesh's bodies are where they touch.
  std::shared_ptr<const VoxelSolid> voxels;
  double rounding = 0;
};

}  // namespace surfheat
