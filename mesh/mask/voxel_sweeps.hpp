#pragma once

// Whatever looks at every voxel of an image, on either processor.

#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <variant>
#include <vector>

#include "mesh/mask/selection.hpp"
#include "mesh/mask/voxel_rows.hpp"

namespace surfheat {

/// The label that a voxel's value stands for, where the image's values are whole. Not for NaN.
template <class Value>
SURFHEAT_HOST_DEVICE std::int64_t label_of(Value value) {
  if constexpr (std::is_integral_v<Value>) {
    return value;
  } else {
    return std::llround(value);
  }
}

struct ValueTally {
  double min = HUGE_VAL;
  double max = -HUGE_VAL;
  std::size_t nans = 0;
  bool fractional = false;
  std::size_t non_zeros = 0;
  /// Pairs of consecutive voxels that differ, with neither of them zero.
  std::size_t changes = 0;
};

SURFHEAT_HOST_DEVICE inline ValueTally operator+(const ValueTally& a, const ValueTally& b) {
  return {std::min(a.min, b.min),       std::max(a.max, b.max),    a.nans + b.nans,
          a.fractional || b.fractional, a.non_zeros + b.non_zeros, a.changes + b.changes};
}

SURFHEAT_ON_BOTH(ValueTally, tally_values, const Voxels& layer);

struct LabelTally {
  std::int64_t label = 0;
  std::size_t voxels = 0;
  VoxelBox box;
};

/// Each label that occurs, in no order. The values must be whole or NaN.
SURFHEAT_ON_BOTH(std::vector<LabelTally>, tally_labels, const Voxels& layer, const ImageGrid& grid);

SURFHEAT_ON_BOTH(VoxelBox, box_at_or_above, const Voxels& layer, const ImageGrid& grid,
                 double threshold);

/// Which voxels of a layer are inside: those at or above a threshold, or else those of some labels.
struct LayerChoice {
  std::optional<double> threshold;
  /// Rising, and the number that the mask gives to each.
  std::vector<std::int64_t> labels;
  std::vector<std::int64_t> numbers;
  /// Whether it is the first that is painted, and so also clears the others.
  bool is_first = true;
};

/// Adds those within `box` to the mask, which covers that box.
SURFHEAT_ON_BOTH(void, paint_mask, const Voxels& layer, const ImageGrid& grid, const VoxelBox& box,
                 const LayerChoice& choice, Mask& mask);

/// A caller's voxels, in the memory of the processor that is to read them.
struct StridedVoxels {
  std::variant<const std::uint8_t*, const std::int8_t*, const std::uint16_t*, const std::int16_t*,
               const std::uint32_t*, const std::int32_t*, const std::uint64_t*, const std::int64_t*,
               const float*, const double*>
      first;
  std::array<std::int64_t, 3> strides{};
};

/// In a type that holds them exactly. None if they are whole numbers beyond 2^53.
SURFHEAT_ON_BOTH(std::optional<Voxels>, gather_voxels, const StridedVoxels& given,
                 const ImageGrid& grid);

/// Tells arrays apart by their bytes, which lie on that processor and are aligned to 8. No file
/// holds it.
SURFHEAT_ON_BOTH(std::uint32_t, digest_of, std::span<const std::byte> bytes);

/// The same, wherever they lie.
template <class Value>
std::uint32_t digest_of(const Mirrored<Value>& values) {
  return digest_of(values.processor(),
                   std::as_bytes(std::span(values.on(values.processor()), values.size())));
}

}  // namespace surfheat
