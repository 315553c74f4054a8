#include "mesh/mask/contents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/errors.hpp"
#include "core/limits.hpp"

namespace surfheat {
namespace {

bool touches_border(const VoxelBox& box, const std::array<int, 3>& size) {
  for (int axis = 0; axis < 3; ++axis) {
    if (box.begin[axis] == 0 || box.end[axis] == size[axis]) {
      return true;
    }
  }
  return false;
}

}  // namespace

ValueSummary summarise_values(const Image& image) {
  if (const auto [width, height, depth] = image.grid.size;
      (height + std::int64_t{2}) * (depth + std::int64_t{2}) > limits::voxel_rows) {
    throw BadInput(fmt::format("it has {} x {} rows of voxels, and the limit is {} in all", height,
                               depth, limits::voxel_rows));
  }
  ValueTally tally;
  for (const Voxels& layer : image.layers) {
    tally = tally + tally_values(image.processor(), layer);
  }
  if (tally.min > tally.max) {
    tally.min = tally.max = std::numeric_limits<double>::quiet_NaN();
  }
  // Beyond this, a double no longer tells whole numbers apart.
  constexpr double largest_label = 0x1p53;
  // Fewer changes than this say nothing about the kind of image.
  constexpr std::size_t telling_changes = 1000;
  // Without any label beside them, values near zero are small, and not rounded.
  const bool is_small = tally.non_zeros == 0 && (tally.min < 0 || tally.max > 0);
  const bool holds_fractions = !image.segments.empty() && tally.min >= 0 && tally.max <= 1;
  const bool whole = holds_fractions || (!tally.fractional && !is_small && !(tally.min < -0.5) &&
                                         !(tally.max > largest_label));
  const bool noisy = tally.changes > std::max(telling_changes, tally.non_zeros / 2);
  return {tally.min, tally.max, tally.nans, whole, whole && (!noisy || !image.segments.empty())};
}

std::vector<LabelContents> count_labels(const Image& image) {
  std::map<std::pair<int, std::int64_t>, LabelContents> found;
  for (int layer = 0; layer < std::ssize(image.layers); ++layer) {
    for (const auto& [label, voxels, box] :
         tally_labels(image.processor(), image.layers[layer], image.grid)) {
      found[{layer, label}] = {.voxels = voxels, .box = box};
    }
  }
  for (const Segment& segment : image.segments) {
    found[{segment.layer, segment.label}].name = segment.name;
  }
  const double voxel_volume = std::abs(image.grid.signed_voxel_volume());
  std::vector<LabelContents> labels;
  labels.reserve(found.size());
  for (auto& [key, contents] : found) {
    contents.layer = key.first;
    contents.label = key.second;
    contents.volume = static_cast<double>(contents.voxels) * voxel_volume;
    contents.touches_border = touches_border(contents.box, image.grid.size);
    labels.push_back(std::move(contents));
  }
  return labels;
}

ImageContents describe_contents(const Image& image) {
  ImageContents contents{summarise_values(image), {}};
  if (contents.values.holds_labels) {
    contents.labels = count_labels(image);
    const bool has_table = std::ranges::count(image.segments, 0, &Segment::label) > 0;
    std::erase_if(contents.labels, [&](const LabelContents& entry) {
      return entry.label == 0 || (has_table && entry.voxels == 0);
    });
  }
  return contents;
}

}  // namespace surfheat
