#include "mesh/mask/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/errors.hpp"
#include "core/memory.hpp"
#include "mesh/mask/contents.hpp"
#include "mesh/mask/label_choice.hpp"
#include "mesh/mask/voxel_sweeps.hpp"

namespace surfheat {
namespace {

/// A mask over `box` whose voxels are still to paint.
Mask blank_mask(const Image& image, const VoxelBox& box) {
  const ImageGrid& grid = image.grid;
  Mask mask{grid};
  Vec3 corner;
  for (int axis = 0; axis < 3; ++axis) {
    corner[axis] = box.begin[axis];
    mask.grid.size[axis] = box.end[axis] - box.begin[axis];
    mask.at_image_border[axis] = {box.begin[axis] == 0, box.end[axis] == grid.size[axis]};
  }
  mask.grid.origin = grid.position(corner);
  require_memory(static_cast<double>(mask.grid.voxel_count()), "the selection's mask",
                 "select less, or shrink the image");
  mask.inside = Mirrored<std::uint8_t>(image.processor(), mask.grid.voxel_count());
  return mask;
}

Mask mask_at_or_above(const Image& image, double threshold, const ValueSummary& summary) {
  VoxelBox box;
  for (const Voxels& layer : image.layers) {
    box.include(box_at_or_above(image.processor(), layer, image.grid, threshold));
  }
  if (box.empty()) {
    throw BadInput(fmt::format(
        "no voxel is at or above the threshold {}; the values run from {:.7g} to {:.7g}", threshold,
        summary.min, summary.max));
  }
  Mask mask = blank_mask(image, box);
  for (LayerChoice choice{threshold}; const Voxels& layer : image.layers) {
    paint_mask(image.processor(), layer, image.grid, box, choice, mask);
    choice.is_first = false;
  }
  return mask;
}

/// For each layer, the number that the mask gives to each chosen label.
using LabelNumbers = std::map<int, std::map<std::int64_t, std::int64_t>>;

/// A label keeps its own number, unless an earlier layer has taken it.
LabelNumbers number_labels(std::vector<LabelContents> chosen, Notices& notices) {
  std::stable_sort(chosen.begin(), chosen.end(),
                   [](const auto& a, const auto& b) { return a.layer < b.layer; });
  std::int64_t highest = 0;
  for (const LabelContents& entry : chosen) {
    highest = std::max(highest, entry.label);
  }
  LabelNumbers numbers;
  std::set<std::int64_t> taken;
  for (const LabelContents& entry : chosen) {
    const std::int64_t number = taken.insert(entry.label).second ? entry.label : ++highest;
    if (number != entry.label) {
      notices.note(
          fmt::format("segment \"{}\" shares label {} with another layer's, and is labelled {}",
                      entry.name, entry.label, number));
    }
    numbers[entry.layer][entry.label] = number;
  }
  return numbers;
}

std::int64_t highest_number(const LabelNumbers& layers) {
  std::int64_t highest = 0;
  for (const auto& [layer, numbers] : layers) {
    for (const auto& [label, number] : numbers) {
      highest = std::max(highest, number);
    }
  }
  return highest;
}

/// A number that no voxel has stands for the segment of that name, if there is one.
std::vector<LabelChoice> with_numbers_as_names(std::vector<LabelChoice> choices,
                                               const std::vector<LabelContents>& labels) {
  for (LabelChoice& choice : choices) {
    const auto* number = std::get_if<std::int64_t>(&choice);
    if (number == nullptr) {
      continue;
    }
    const auto has_it = [&](const auto& entry) {
      return entry.label == *number && entry.voxels > 0;
    };
    const std::string name = std::to_string(*number);
    if (std::ranges::none_of(labels, has_it) &&
        std::ranges::count(labels, name, &LabelContents::name) > 0) {
      choice = name;
    }
  }
  return choices;
}

Mask mask_of_labels(const Image& image, const std::vector<LabelChoice>& choices, Notices& notices) {
  const std::vector<LabelContents> labels = count_labels(image);
  const std::vector<LabelContents> chosen =
      choose_labels(labels, with_numbers_as_names(choices, labels), notices);
  VoxelBox box;
  for (const LabelContents& entry : chosen) {
    box.include(entry.box);
  }
  Mask mask = blank_mask(image, box);
  const LabelNumbers layers = number_labels(chosen, notices);
  // What was asked for counts too, so that a config also serves a scan that lacks some labels.
  const bool keeps_labels = chosen.size() > 1 || choices.size() > 1;
  if (keeps_labels) {
    mask.labels = VoxelLabels(image.processor(), mask.inside.size(), highest_number(layers));
  }
  for (const auto& [layer, numbers] : layers) {
    LayerChoice choice{.is_first = layer == layers.begin()->first};
    for (const auto& [label, number] : numbers) {
      choice.labels.push_back(label);
      choice.numbers.push_back(number);
    }
    paint_mask(image.processor(), image.layers[layer], image.grid, box, choice, mask);
  }
  return mask;
}

}  // namespace

Mask select_voxels(const Image& image, const Selection& selection, Notices& notices) {
  if (selection.threshold && !selection.labels.empty()) {
    throw BadInput("give either `labels` (--label) or `threshold` (--threshold), not both");
  }
  const ValueSummary values = summarise_values(image);
  if (std::isnan(values.min)) {
    throw BadInput("the mask is empty: every voxel is NaN");
  }
  if (values.nan_voxels > 0) {
    notices.note(fmt::format("NaN voxels ({}) count as outside", values.nan_voxels));
  }
  if (selection.threshold) {
    if (*selection.threshold <= values.min && values.nan_voxels == 0) {
      notices.warn(
          fmt::format("every voxel is at or above the threshold {}, so the object is the image's "
                      "whole box; the values run from {:.7g} to {:.7g}",
                      *selection.threshold, values.min, values.max));
    }
    return mask_at_or_above(image, *selection.threshold, values);
  }
  if (!values.whole) {
    throw BadInput(
        fmt::format("the image has {} values, from {:.7g} to {:.7g}, which are not labels; give "
                    "`threshold` (--threshold) to take the voxels at or above a value",
                    values.min < 0 ? "negative" : "fractional", values.min, values.max));
  }
  if (selection.labels.empty() && !values.holds_labels) {
    throw BadInput(
        fmt::format("its values, from {:.7g} to {:.7g}, look like intensities, not labels; give "
                    "`threshold` (--threshold), where 1 takes every non-zero voxel",
                    values.min, values.max));
  }
  return mask_of_labels(image, selection.labels, notices);
}

}  // namespace surfheat
