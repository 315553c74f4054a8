#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "api/info/description.hpp"

#include "mesh/mask/contents.hpp"

namespace surfheat {
namespace {

void describe_grid(const Image& image, Description& description) {
  const ImageGrid& grid = image.grid;
  const std::array<Vec3, 3> directions{normalized(grid.axes[0]), normalized(grid.axes[1]),
                                       normalized(grid.axes[2])};
  const bool left_handed = grid.signed_voxel_volume() < 0;
  description.json.update(
      {{"size", grid.size},
       {"spacing", image.has_spacing ? json_of(grid.spacing()) : Json()},
       {"origin", json_of(grid.origin)},
       {"axes", {json_of(directions[0]), json_of(directions[1]), json_of(directions[2])}},
       {"left_handed", left_handed},
       {"space", name_of(Space::lps)},
       {"unit", json_of(image.unit)}});

  description.line("grid", fmt::format("{} voxels", fmt::join(grid.size, " x ")));
  description.line("spacing",
                   image.has_spacing ? text_of(grid.spacing(), " x ") : "not in the file");
  description.line("unit", image.unit ? name_of(*image.unit) : "not in the file");
  description.line("space", name_of(Space::lps));
  description.line("origin", text_of(grid.origin));
  description.line("axes", fmt::format("({}), ({}), ({}); {}-handed", text_of(directions[0]),
                                       text_of(directions[1]), text_of(directions[2]),
                                       left_handed ? "left" : "right"));
}

void describe_labels(const Image& image, const std::vector<LabelContents>& labels,
                     Description& description) {
  constexpr const char* row = "{:>8} {:>11} {:>14}  {}";
  const std::string volume_heading =
      image.unit && image.has_spacing ? fmt::format("volume {}^3", name_of(*image.unit)) : "volume";
  description.json["labels"] = Json::array();
  if (!labels.empty()) {
    description.line("labels", fmt::format(row, "label", "voxels", volume_heading, "notes"));
  }
  for (const LabelContents& label : labels) {
    description.json["labels"].push_back(
        {{"label", label.label},
         {"name", label.name.empty() ? Json() : Json(label.name)},
         {"layer", label.layer},
         {"voxels", label.voxels},
         {"volume", image.has_spacing ? Json(label.volume) : Json()},
         {"touches_border", label.touches_border}});
    std::vector<std::string> notes;
    if (!label.name.empty()) {
      notes.push_back('"' + label.name + '"');
    }
    if (image.layers.size() > 1) {
      notes.push_back(fmt::format("layer {}", label.layer));
    }
    if (label.touches_border) {
      notes.emplace_back("at the border");
    }
    description.line("", fmt::format(row, label.label, label.voxels,
                                     image.has_spacing ? fmt::format("{:.7g}", label.volume) : "?",
                                     fmt::join(notes, ", ")));
  }
}

std::vector<std::string> advice_on(const Image& image, const ImageContents& contents) {
  std::vector<std::string> advice;
  if (!image.has_spacing) {
    advice.emplace_back("Give the voxels' size, with `spacing` or --spacing.");
  }
  if (!image.unit) {
    advice.emplace_back("A run needs `unit`: what the coordinates measure.");
  }
  if (!contents.values.holds_labels) {
    advice.emplace_back("These are intensities, not labels: give `threshold` or --threshold.");
  } else if (contents.labels.empty()) {
    advice.emplace_back("Every voxel is zero, so there is no surface.");
  } else if (contents.labels.size() > 1) {
    advice.emplace_back("Choose with `labels` or --label; otherwise all labels merge into one.");
  }
  if (std::ranges::any_of(contents.labels, &LabelContents::touches_border)) {
    advice.emplace_back(
        "The image's border cuts a label. Its surface is closed there, unless you "
        "ask for `open` or --open.");
  }
  if (advice.empty()) {
    advice.emplace_back("Fit to use as it is.");
  }
  return advice;
}

}  // namespace

void describe_mask(const Image& image, Description& description) {
  const ImageContents contents = describe_contents(image);
  const ValueSummary& values = contents.values;
  describe_grid(image, description);
  description.json.update(
      {{"min", values.min}, {"max", values.max}, {"nan_voxels", values.nan_voxels}});
  description.line(
      "values",
      fmt::format("{:.7g} to {:.7g}{}", values.min, values.max,
                  values.nan_voxels > 0 ? fmt::format("; {} are NaN", values.nan_voxels) : ""));
  describe_labels(image, contents.labels, description);
  description.advise(advice_on(image, contents));
}

}  // namespace surfheat
