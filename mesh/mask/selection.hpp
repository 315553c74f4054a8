#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/context.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/mask/voxel_labels.hpp"

namespace surfheat {

/// A label's number, or a segment's name.
using LabelChoice = std::variant<std::int64_t, std::string>;

/// Which voxels of an image make the object. With neither member, every non-zero voxel does.
struct Selection {
  std::vector<LabelChoice> labels;
  /// Voxels at or above this value.
  std::optional<double> threshold;
};

/// The selected voxels, cropped to their bounding box.
struct Mask {
  /// The cropped grid: its voxels lie where they lay in the image.
  ImageGrid grid;
  /// 1 inside the object, 0 outside.
  Mirrored<std::uint8_t> inside;
  /// Each inside voxel's label, where the selection holds several labels; else empty. Where
  /// segments overlap, the later layer's counts.
  VoxelLabels labels;
  /// Whether the box's low and high face along each axis is the image's own border.
  std::array<std::array<bool, 2>, 3> at_image_border{};
};

/// Throws BadInput, without the file's name, for a selection that is empty or makes no sense for
/// this image. The work is done where its voxels lie, and the mask lies there too.
Mask select_voxels(const Image& image, const Selection& selection, Notices& notices);

}  // namespace surfheat
