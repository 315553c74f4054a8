#pragma once

#include <cstdint>
#include <utility>

#include "core/mirrored.hpp"

namespace surfheat {

/// VoxelLabels in a processor's memory, each with its lowest byte first.
template <class Byte>
struct LabelBytes {
  Byte* bytes;
  int width;

  SURFHEAT_HOST_DEVICE std::int64_t operator[](std::size_t voxel) const {
    std::int64_t label = 0;
    for (int k = 0; k < width; ++k) {
      label |= std::int64_t{bytes[voxel * width + k]} << 8 * k;
    }
    return label;
  }

  /// Labels `count` voxels, from `first` on.
  SURFHEAT_HOST_DEVICE void set(std::size_t first, std::size_t count, std::int64_t label) const {
    for (int k = 0; k < width; ++k) {
      for (std::size_t voxel = first; voxel < first + count; ++voxel) {
        bytes[voxel * width + k] = static_cast<std::uint8_t>(label >> 8 * k);
      }
    }
  }
};

/// A label for each voxel, in as few bytes as will do. A voxel must be set before it is read.
class VoxelLabels {
 public:
  VoxelLabels() = default;

  /// For labels from 0 to `highest`.
  VoxelLabels(Processor processor, std::size_t voxels, std::int64_t highest)
      : width_(highest <= UINT8_MAX ? 1 : (highest <= UINT16_MAX ? 2 : 8)),
        bytes_(processor, voxels * width_) {}

  bool empty() const { return bytes_.empty(); }
  std::int64_t operator[](std::size_t voxel) const { return on({})[voxel]; }

  /// Of no width if it is empty.
  LabelBytes<const std::uint8_t> on(Processor processor) const {
    return {bytes_.on(processor), width_};
  }
  LabelBytes<std::uint8_t> edit_on(Processor processor) {
    return {bytes_.edit_on(processor), width_};
  }
  void leave_gpu() { bytes_.leave_gpu(); }

 private:
  int width_ = 0;
  Mirrored<std::uint8_t> bytes_;
};

}  // namespace surfheat
