#include <fmt/format.h>

#include <array>

#include "io/config/keys.hpp"
#include "io/config/paths.hpp"
#include "io/config/sections.hpp"

namespace surfheat::config {
namespace {

Selection read_selection(const Setting& table) {
  Selection selection;
  if (const auto labels = table.find("labels")) {
    selection.labels = read_labels(*labels);
  }
  if (const auto threshold = table.find("threshold")) {
    if (!selection.labels.empty()) {
      threshold->fail("give either labels or threshold, not both");
    }
    selection.threshold = threshold->number();
  }
  return selection;
}

/// For choices with several spellings, which `parse` knows.
template <class Parse>
auto read_spelling(const Setting& setting, const Parse& parse, std::string_view choices) {
  const std::string* text = std::get_if<std::string>(&setting.node().content);
  const auto choice = text == nullptr ? std::nullopt : parse(*text);
  if (!choice) {
    setting.expected(choices);
  }
  setting.resolve_to(std::string(name_of(*choice)));
  return *choice;
}

double read_join_tolerance(const Setting& setting) {
  constexpr double join_nothing = -1;
  const bool is_switch = setting.node().is<bool>();
  if (is_switch ? setting.boolean() : setting.number() < 0) {
    setting.expected("a length of 0 or more, or false to join no vertices");
  }
  return is_switch ? join_nothing : setting.number();
}

}  // namespace

std::vector<LabelChoice> read_labels(const Setting& list) {
  std::vector<LabelChoice> labels;
  for (const Setting& label : list.items()) {
    labels.push_back(label.number_or_name());
  }
  if (labels.empty()) {
    list.fail("expected at least one label; without this key, every non-zero voxel counts");
  }
  return labels;
}

void read_model(const Setting& geometry, const Setting& material, Config& config) {
  // A shell's config is resolved without the key, so that the first release's checkpoints fit it.
  if (material.find("conductivity") && !material.find("thickness") &&
      !material.find("diffusivity")) {
    geometry.with_default("model", "solid");
  }
  if (const auto model = geometry.find("model")) {
    constexpr std::array<std::string_view, 2> models{"shell", "solid"};
    config.geometry.is_shell = model->one_of(models) == 0;
    config.geometry.is_solid = config.problem.is_solid = !config.geometry.is_shell;
  }
  if (!config.problem.is_solid) {
    refuse_keys(geometry, {"cell_size"}, "this is for a solid's cells; a shell takes max_edge");
    return;
  }
  refuse_keys(geometry, {"remove"},
              "this cuts holes in a shell, and a solid's surface must be closed");
  if (config.geometry.open.value_or(false)) {
    geometry.find("open")->fail(
        "a solid's surface must be closed; leave this out. Faces without a condition are "
        "insulated");
  }
  if (const auto size = geometry.find("cell_size")) {
    config.problem.cell_size = size->positive();
  }
}

GeometrySource read_geometry(const Setting& table, const Context& context) {
  GeometrySource source;
  source.selection = read_selection(table);
  if (const auto group = table.find("group")) {
    // A Gmsh group without a name goes by its number.
    source.group =
        std::visit([](const auto& name) { return fmt::to_string(name); }, group->number_or_name());
    group->resolve_to(*source.group);
  }
  constexpr std::array<std::string_view, 2> components{"all", "largest"};
  source.largest_part = table.with_default("components", "all").one_of(components) == 1;
  if (const auto smooth = table.find("smooth")) {
    source.smooth = smooth->boolean();
  }
  if (const auto open = table.find("open")) {
    source.open = open->boolean();
  }
  if (const auto mesher = table.find("mesher")) {
    source.mesher = mesher->choice<Mesher>();
  }
  if (const auto unit = table.find("unit")) {
    source.unit = read_spelling(*unit, parse_length_unit, R"("m", "cm", "mm", "um", "nm" or "in")");
  }
  if (const auto space = table.find("space")) {
    source.space = read_spelling(*space, parse_space, R"("lps" or "ras")");
  }
  if (const auto kind = table.find("coordinates")) {
    source.coordinates = read_spelling(*kind, parse_coordinate_kind, R"("scanner" or "tkr")");
  }
  if (const auto spacing = table.find("spacing")) {
    source.spacing = spacing->vector(&Setting::positive);
  }
  if (const auto max_edge = table.find("max_edge")) {
    source.max_edge = max_edge->positive();
  }
  if (const auto tolerance = table.find("join_tolerance")) {
    source.join_tolerance = read_join_tolerance(*tolerance);
  }
  source.refine = table.with_default("refine", true).boolean();
  const Setting file = table.required("file", "the path of a mask, a DICOM folder or a mesh");
  source.file = read_image_source(file, context, true);
  source.held = file.node().held;
  return source;
}

}  // namespace surfheat::config
