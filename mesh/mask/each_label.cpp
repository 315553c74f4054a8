#include "mesh/mask/each_label.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "mesh/mask/label_choice.hpp"

namespace surfheat {

std::vector<LabelContents> labels_to_separate(const Image& image, std::vector<LabelChoice> choices,
                                              Notices& notices) {
  const ValueSummary values = summarise_values(image);
  if (!values.whole || (choices.empty() && !values.holds_labels)) {
    throw BadInput(
        fmt::format("its values, from {:.7g} to {:.7g}, are not labels", values.min, values.max));
  }
  const std::vector<LabelContents> labels = count_labels(image);
  for (LabelChoice& choice : choices) {
    // A number that no voxel has may be a segment's name.
    if (const auto* number = std::get_if<std::int64_t>(&choice);
        number != nullptr && std::ranges::none_of(labels, [&](const LabelContents& entry) {
          return entry.label == *number && entry.voxels > 0;
        })) {
      choice = std::to_string(*number);
    }
  }
  Notices nothing_is_merged;
  return choose_labels(labels, choices, choices.empty() ? nothing_is_merged : notices);
}

Mask select_label(const Image& image, const LabelContents& label) {
  const auto& [begin, end] = label.box;
  Image crop{image.grid};
  Vec3 corner;
  for (int axis = 0; axis < 3; ++axis) {
    corner[axis] = begin[axis];
    crop.grid.size[axis] = end[axis] - begin[axis];
  }
  crop.grid.origin = image.grid.position(corner);
  const auto copy_box = [&]<class Value>(const Mirrored<Value>& layer) {
    const RawVector<Value>& values = layer.host();
    RawVector<Value> part(crop.grid.voxel_count());
    const std::array<int, 3>& size = crop.grid.size;
    parallel_rows(size, [&](std::size_t first_row, std::size_t end_row) {
      for (std::size_t row = first_row; row < end_row; ++row) {
        const auto [i, j, k] = box_in_row(size, row, 0, 0).begin;
        const std::array<int, 3>& low = label.box.begin;
        std::copy_n(&values[image.grid.offset(low[0] + i, low[1] + j, low[2] + k)], size[0],
                    &part[row * size[0]]);
      }
    });
    return Voxels(std::move(part));
  };
  crop.layers.push_back(std::visit(copy_box, image.layers[label.layer]));
  Notices unheard;
  Mask mask = select_voxels(crop, {.labels = {label.label}}, unheard);
  for (int axis = 0; axis < 3; ++axis) {
    mask.at_image_border[axis] = {begin[axis] == 0, end[axis] == image.grid.size[axis]};
  }
  return mask;
}

}  // namespace surfheat
