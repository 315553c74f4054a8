#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/words.hpp"
#include "io/config/contains.hpp"
#include "io/config/keys.hpp"
#include "io/config/paths.hpp"
#include "io/config/sections.hpp"
#include "io/config/values.hpp"

namespace surfheat::config {
namespace {

using RegionNames = std::vector<std::string>;
using Form = decltype(RegionDefinition::form);

const RegionNames built_in{region::all, region::boundary};
const RegionNames form_keys{"sphere",   "box", "where",     "array", "image", "file",
                            "boundary", "rim", "loop_near", "group", "union", "intersect"};

RegionNames regions_in(const Setting& regions) {
  if (!regions.node().is<Node::Table>()) {
    regions.expected(R"(a table headed [regions], with lines such as base = { where = "z < 0" })");
  }
  RegionNames names = built_in;
  for (const Node& node : regions.node().children) {
    names.push_back(node.name);
  }
  return names;
}

std::string read_name(const Setting& setting, const RegionNames& known) {
  std::string name = setting.text();
  if (!contains(known, name)) {
    const std::optional<std::string> nearest = nearest_word(name, known);
    setting.fail(fmt::format("there is no region named \"{}\": {}", name,
                             nearest ? fmt::format("did you mean \"{}\"?", *nearest)
                                     : fmt::format("define it in [regions], or take one of {}",
                                                   fmt::join(known, ", "))));
  }
  return name;
}

/// Each once.
RegionNames read_names(const Setting& list, const RegionNames& known) {
  RegionNames names;
  for (const Setting& item : list.items()) {
    if (std::string name = read_name(item, known); !contains(names, name)) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

region::Sphere read_sphere(const Setting& table) {
  check_keys(table, {{"center", "radius"}});
  return {table.required("center", "a position, as [x, y, z]").vector(),
          table.required("radius", "a length in the geometry's unit").positive()};
}

region::Box read_box(const Setting& table) {
  check_keys(table, {{"min", "max"}});
  const region::Box box{table.required("min", "the lowest corner, as [x, y, z]").vector(),
                        table.required("max", "the highest corner, as [x, y, z]").vector()};
  for (int axis = 0; axis < 3; ++axis) {
    if (box.min[axis] > box.max[axis]) {
      table.fail(fmt::format("min is above max along {}: {} and {}", "xyz"[axis], box.min[axis],
                             box.max[axis]));
    }
  }
  return box;
}

std::vector<double> read_wanted_values(const Setting& list) {
  std::vector<double> values;
  for (const Setting& value : list.items()) {
    values.push_back(value.number());
  }
  if (values.empty()) {
    list.expected("at least one value");
  }
  return values;
}

/// For an array in memory that is true in the region.
region::ArrayIs read_mask(const Setting& region, const Setting& array, const Context& context) {
  const std::string name = read_held_array(array, region.key(), 1, context).value();
  if (!std::ranges::all_of(array_in(array.node().held)->values,
                           [](double value) { return value == 0 || value == 1; })) {
    array.fail(
        "expected true or false for each vertex or triangle, not indices or labels. For labels, "
        "give { array = ..., value = ... }");
  }
  return {name, {1}};
}

region::ArrayIs read_array_is(const Setting& table, const Setting& array, const Context& context) {
  if (array.node().held && !table.find("value")) {
    return read_mask(table, array, context);
  }
  const std::optional<std::string> held = read_held_array(array, table.key(), 1, context);
  return {held ? *held : array.text(), read_wanted_values(table.required(
                                           "value", "the array's value in the region, or a list"))};
}

/// The file becomes an array of the geometry, once that is read.
region::ArrayIs read_in_file(const Setting& table, const Setting& file, const Context& context) {
  VertexRegion input{table.node().name, {table.key(), read_input_path(file, context)}};
  if (const auto column = table.find("column")) {
    input.source.column = read_column_choice(*column);
  }
  if (const auto choice = find_one_of(table, {"label", "value"})) {
    if (choice->node().name == "label") {
      input.labels = read_labels(*choice);
    } else {
      input.values = read_wanted_values(*choice);
    }
  }
  context.inputs.vertex_regions.push_back(std::move(input));
  return {};
}

region::InImage read_in_image(const Setting& table, const Setting& image, const Context& context) {
  const std::optional<Setting> label = table.find("label");
  context.inputs.image_regions.push_back({table.node().name, read_image_source(image, context),
                                          label ? read_labels(*label) : std::vector<LabelChoice>{},
                                          image.node().held});
  return {};
}

region::Rim read_rim(const Setting& setting, const RegionNames& known, const Context& context) {
  const std::string name = read_name(setting, known);
  if (!contains(context.problem.removed_regions, name)) {
    setting.fail(fmt::format(
        "only a region that is cut out has a rim: add \"{}\" to geometry.remove", name));
  }
  return {name};
}

/// A Gmsh group without a name goes by its number.
region::NamedGroup read_group(const Setting& setting) {
  const auto group = setting.number_or_name();
  const auto* number = std::get_if<std::int64_t>(&group);
  return {number != nullptr ? std::to_string(*number) : std::get<std::string>(group)};
}

Form read_form(const Setting& table, const Setting& form, const RegionNames& known,
               const Context& context) {
  const std::string& key = form.node().name;
  if (key == "sphere") {
    return read_sphere(form);
  }
  if (key == "box") {
    return read_box(form);
  }
  if (key == "where" && form.node().held) {
    return read_mask(table, form, context);
  }
  if (key == "where") {
    return region::Where{read_formula_of_place(form, context)};
  }
  if (key == "array") {
    return read_array_is(table, form, context);
  }
  if (key == "image") {
    return read_in_image(table, form, context);
  }
  if (key == "file") {
    return read_in_file(table, form, context);
  }
  if (key == "boundary") {
    return region::BoundaryWhere{read_formula_of_place(form, context)};
  }
  if (key == "rim") {
    return read_rim(form, known, context);
  }
  if (key == "loop_near") {
    return region::LoopNear{form.vector()};
  }
  if (key == "group") {
    return read_group(form);
  }
  const RegionNames members = read_names(form, known);
  if (members.empty()) {
    form.expected("at least one region");
  }
  return key == "union" ? Form(region::Union{members}) : Form(region::Intersection{members});
}

RegionDefinition read_definition(const Setting& table, const RegionNames& known,
                                 const Context& context) {
  RegionDefinition definition{table.node().name};
  if (contains(built_in, definition.name)) {
    table.fail("this region always exists, and cannot be defined again: choose another name");
  }
  if (trimmed(definition.name).empty()) {
    table.fail("a region needs a name");
  }
  if (table.node().held) {
    definition.form = read_mask(table, table, context);
    return definition;
  }
  if (!table.node().is<Node::Table>()) {
    table.expected(R"(a form in braces, such as { where = "z < 0" })");
  }
  Keys keys{form_keys};
  keys.known.insert(keys.known.end(), {"value", "label", "column", "except"});
  check_keys(table, keys);
  if (!table.find("file")) {
    refuse_keys(table, {"column"}, "this key goes with file");
    if (!table.find("array")) {
      refuse_keys(table, {"value"}, "this key goes with array or file");
    }
    if (!table.find("image")) {
      refuse_keys(table, {"label"}, "this key goes with image or file");
    }
  }
  if (const auto except = table.find("except")) {
    definition.except = read_names(*except, known);
  }
  if (const auto form = find_one_of(table, form_keys)) {
    definition.form = read_form(table, *form, known, context);
  } else if (definition.except.empty()) {
    table.fail(fmt::format("expected one of {}", fmt::join(form_keys, ", ")));
  }
  return definition;
}

RegionNames regions_named_by(const RegionDefinition& definition) {
  RegionNames names = definition.except;
  if (const auto* any = std::get_if<region::Union>(&definition.form)) {
    names.insert(names.end(), any->regions.begin(), any->regions.end());
  } else if (const auto* every = std::get_if<region::Intersection>(&definition.form)) {
    names.insert(names.end(), every->regions.begin(), every->regions.end());
  } else if (const auto* rim = std::get_if<region::Rim>(&definition.form)) {
    names.push_back(rim->removed);
  }
  return names;
}

/// `unchecked` has what each region names, until a search has come back from that region.
void refuse_cycle(const Setting& table, std::map<std::string, RegionNames>& unchecked,
                  RegionNames& path) {
  const std::string name = path.back();
  if (const auto first = std::ranges::find(path, name); first + 1 != path.end()) {
    table.find(name)->fail(
        fmt::format("it is defined by itself: {}", fmt::join(first, path.end(), " -> ")));
  }
  // The selection of regions has the same limit, and this must not run out of stack before it.
  constexpr std::size_t most_levels = 1000;
  if (path.size() > most_levels + 1) {
    table.find(path.front())
        ->fail(fmt::format("regions are nested more than {} deep", most_levels));
  }
  for (const std::string& next : unchecked[name]) {
    path.push_back(next);
    refuse_cycle(table, unchecked, path);
    path.pop_back();
  }
  unchecked[name].clear();
}

}  // namespace

RegionNames read_removed_regions(const Setting& geometry, const Setting& regions) {
  const std::optional<Setting> list = geometry.find("remove");
  RegionNames removed = list ? read_names(*list, regions_in(regions)) : RegionNames{};
  for (const std::string& name : built_in) {
    if (contains(removed, name)) {
      list->fail(fmt::format("\"{}\" cannot be cut out: name a part of the faces", name));
    }
  }
  return removed;
}

std::vector<RegionDefinition> read_regions(const Setting& table, const Context& context) {
  const RegionNames known = regions_in(table);
  std::vector<RegionDefinition> definitions;
  std::map<std::string, RegionNames> unchecked;
  for (const Setting& entry : table.children()) {
    definitions.push_back(read_definition(entry, known, context));
    unchecked[entry.node().name] = regions_named_by(definitions.back());
  }
  for (const RegionDefinition& definition : definitions) {
    RegionNames path{definition.name};
    refuse_cycle(table, unchecked, path);
  }
  return definitions;
}

std::string read_region_of(const Setting& table, const Context& context) {
  return read_region_name(table.required("region", R"(a name from [regions], "all" or "boundary")"),
                          context);
}

std::string read_region_name(const Setting& setting, const Context& context) {
  RegionNames known = built_in;
  for (const RegionDefinition& definition : context.problem.regions) {
    known.push_back(definition.name);
  }
  std::string name = read_name(setting, known);
  if (contains(context.problem.removed_regions, name)) {
    setting.fail(fmt::format(
        "\"{0}\" is cut out by geometry.remove. For the edge that it leaves, define a region as "
        "{{ rim = \"{0}\" }}",
        name));
  }
  return name;
}

}  // namespace surfheat::config
