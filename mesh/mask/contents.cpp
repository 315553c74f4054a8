#include "mesh/mask/contents.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>
#include <type_traits>
#include <unordered_map>
#include <utility>

namespace surfheat {
namespace {

struct ValueTally {
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  std::size_t nans = 0;
  bool fractional = false;
  std::size_t non_zeros = 0;
  /// Pairs of consecutive voxels that differ, with neither of them zero.
  std::size_t changes = 0;
};

ValueTally operator+(const ValueTally& a, const ValueTally& b) {
  return {std::min(a.min, b.min),       std::max(a.max, b.max),    a.nans + b.nans,
          a.fractional || b.fractional, a.non_zeros + b.non_zeros, a.changes + b.changes};
}

/// Resampling and rescaling in single precision leave a label some units of the last place off.
bool is_nearly_whole(double value) {
  return std::isinf(value) ||
         std::abs(value - std::rint(value)) <= std::clamp(1e-5 * std::abs(value), 1e-5, 1e-3);
}

template <class Value>
ValueTally tally_block(const Value* values, int count) {
  ValueTally tally;
  for_each_run(values, count, [&](Value value, int begin, int end) {
    if (std::isnan(value)) {
      tally.nans += end - begin;
      return;
    }
    tally.min = std::min<double>(tally.min, value);
    tally.max = std::max<double>(tally.max, value);
    Value label = value;
    Value previous = begin > 0 ? values[begin - 1] : 0;
    if constexpr (std::is_floating_point_v<Value>) {
      tally.fractional = tally.fractional || !is_nearly_whole(value);
      label = std::rint(label);
      previous = std::rint(previous);
    }
    tally.non_zeros += label != 0 ? end - begin : 0;
    tally.changes += label != 0 && previous != 0 && label != previous ? 1 : 0;
  });
  return tally;
}

template <class Value>
ValueTally tally_values(const RawVector<Value>& values) {
  ValueTally total;
  std::mutex mutex;
  parallel_chunks(values.size(), std::size_t{1} << 18, [&](std::size_t begin, std::size_t end) {
    const ValueTally block = tally_block(&values[begin], static_cast<int>(end - begin));
    const std::scoped_lock lock(mutex);
    total = total + block;
  });
  return total;
}

using LabelsByLayer = std::map<std::pair<int, std::int64_t>, LabelContents>;

template <class Value>
void count_layer(const RawVector<Value>& values, const std::array<int, 3>& size, int layer,
                 LabelsByLayer& labels) {
  std::mutex mutex;
  parallel_rows(size, [&](std::size_t first_row, std::size_t end_row) {
    std::unordered_map<std::int64_t, LabelContents> found;
    for (std::size_t row = first_row; row < end_row; ++row) {
      for_each_run(&values[row * size[0]], size[0], [&](Value value, int begin, int end) {
        if (!std::isnan(value)) {
          LabelContents& contents = found[label_of(value)];
          contents.voxels += end - begin;
          contents.box.include(box_in_row(size, row, begin, end));
        }
      });
    }
    const std::scoped_lock lock(mutex);
    for (const auto& [label, contents] : found) {
      LabelContents& total = labels[{layer, label}];
      total.voxels += contents.voxels;
      total.box.include(contents.box);
    }
  });
}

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
  ValueTally tally;
  for (const Voxels& layer : image.layers) {
    tally = tally + std::visit([](const auto& values) { return tally_values(values); }, layer);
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
  LabelsByLayer found;
  for (int layer = 0; layer < std::ssize(image.layers); ++layer) {
    std::visit([&](const auto& values) { count_layer(values, image.grid.size, layer, found); },
               image.layers[layer]);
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
