#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/index.hpp"
#include "core/mirrored.hpp"
#include "core/vec3.hpp"
#include "mesh/coordinates.hpp"

namespace surfheat {

/// Where an image's voxels lie, in LPS. The first index runs fastest in memory.
struct ImageGrid {
  std::array<int, 3> size{};
  /// The centre of voxel (0, 0, 0).
  Vec3 origin;
  /// The step from one voxel to the next along each index: spacing times direction. The three may
  /// be oblique, skewed or left-handed.
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  std::size_t voxel_count() const { return static_cast<std::size_t>(size[0]) * size[1] * size[2]; }
  /// `summarise_values` refuses an image that has too many.
  Index row_count() const { return size[1] * size[2]; }
  SURFHEAT_HOST_DEVICE std::size_t offset(int i, int j, int k) const {
    return (static_cast<std::size_t>(k) * size[1] + j) * size[0] + i;
  }
  SURFHEAT_HOST_DEVICE Vec3 position(const Vec3& index) const {
    return origin + index.x * axes[0] + index.y * axes[1] + index.z * axes[2];
  }
  Vec3 spacing() const { return {norm(axes[0]), norm(axes[1]), norm(axes[2])}; }
  /// Keeps the origin and the directions.
  void set_spacing(const Vec3& lengths) {
    for (int axis = 0; axis < 3; ++axis) {
      axes[axis] = lengths[axis] * normalized(axes[axis]);
    }
  }
  /// Negative for a left-handed grid.
  double signed_voxel_volume() const { return dot(axes[0], cross(axes[1], axes[2])); }
};

/// One value a voxel, in a type that holds the file's values exactly, with any scaling applied.
using Voxels = std::variant<Mirrored<std::uint8_t>, Mirrored<std::int16_t>, Mirrored<std::uint16_t>,
                            Mirrored<std::int32_t>, Mirrored<float>, Mirrored<double>>;

/// A named structure of a segmentation: the voxels of one layer that hold one label.
struct Segment {
  std::string name;
  std::int64_t label = 0;
  int layer = 0;
};

struct Image {
  ImageGrid grid;
  /// One layer, unless the file is a segmentation whose segments overlap.
  std::vector<Voxels> layers;
  std::vector<Segment> segments;
  /// Empty where the file does not tell and its kind has no convention.
  std::optional<LengthUnit> unit;
  /// False where the file gives no voxel size, so that the grid's is a placeholder.
  bool has_spacing = true;
  /// The file gives none, but its format has 1 for that. A surface can be drawn so, but not run on.
  bool is_spacing_assumed = false;

  /// A GPU, if its voxels lie on one.
  Processor processor() const {
    return std::visit([](const auto& values) { return values.processor(); }, layers.front());
  }
};

}  // namespace surfheat
