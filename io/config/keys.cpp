#include "io/config/keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "core/words.hpp"
#include "io/config/contains.hpp"
#include "io/config/unknown_key.hpp"

namespace surfheat::config {
namespace {

struct Section {
  /// Empty for the top table.
  std::string name;
  Keys keys;
  /// Written [[name]], any number of times.
  bool repeats = false;
};

const std::vector<Section> sections{
    {"",
     {{"temperature_unit", "geometry", "material", "initial", "regions", "conditions", "contacts",
       "time", "solver", "probes", "measured", "output", "sweep", "parameters", "species",
       "controls", "fit"}}},
    {"geometry",
     {{"file", "labels", "threshold", "components", "smooth", "open", "mesher", "unit", "space",
       "spacing", "max_edge", "join_tolerance", "remove", "refine", "model", "cell_size", "group",
       "coordinates"}}},
    {"material",
     {{"diffusivity", "conductivity", "density", "specific_heat", "thickness", "layers",
       "latent_heat", "regions"}}},
    {"initial", {{"temperature", "regions"}}},
    {"conditions",
     {{"name", "type", "region", "temperature", "flux", "power", "h", "emissivity", "ambient",
       "sides", "side", "exchange", "absorptivity", "direction", "rate", "heating", "perfusion",
       "species", "value"}},
     true},
    {"species", {{"name", "diffusivity", "initial", "rate", "regions", "thresholds"}}, true},
    {"controls",
     {{"name", "sensor", "on_below", "off_above", "on_above", "off_below", "starts_on"}},
     true},
    {"contacts", {{"name", "between", "conductance", "total", "gap"}}, true},
    {"time", {{"end", "frames", "times", "step", "max_step", "steady"}}},
    {"solver", {{"backend", "precision", "method", "tolerance", "mesh_tolerance", "kernel"}}},
    {"probes", {{"name", "point", "max_distance", "side"}}, true},
    {"measured", {{"file", "table", "column", "model", "file_column", "sigma"}}},
    {"output",
     {{"directory", "formats", "fields", "thresholds", "doses", "preview", "name", "unit"}}},
};

std::string where_is(const Section& section) {
  if (section.name.empty()) {
    return "at the top of the file, before the first [table]";
  }
  return section.repeats ? fmt::format("in [[{}]]", section.name)
                         : fmt::format("in [{}]", section.name);
}

std::string advice_for(const std::string& name, const Keys& keys, std::span<const Section> others) {
  std::vector<std::string> candidates = keys.known;
  for (const Section& section : others) {
    candidates.insert(candidates.end(), section.keys.known.begin(), section.keys.known.end());
  }
  // Of two that are as near, the first wins, and that is this table's own.
  const std::optional<std::string> nearest = nearest_word(name, candidates);
  if (!nearest) {
    return fmt::format("the keys here are {}", fmt::join(keys.known, ", "));
  }
  if (contains(keys.known, *nearest)) {
    return fmt::format("did you mean '{}'?", *nearest);
  }
  const Section& home = *std::ranges::find_if(
      others, [&](const Section& section) { return contains(section.keys.known, *nearest); });
  return *nearest == name ? fmt::format("it belongs {}; the keys here are {}", where_is(home),
                                        fmt::join(keys.known, ", "))
                          : fmt::format("did you mean '{}', {}?", *nearest, where_is(home));
}

void check_table(const Setting& table, const Keys& keys, std::span<const Section> others) {
  if (!table.node().is<Node::Table>()) {
    table.expected("a table of keys");
  }
  for (const Setting& entry : table.children()) {
    const std::string& name = entry.node().name;
    if (!contains(keys.known, name)) {
      throw UnknownKey(entry.message("unknown key: " + advice_for(name, keys, others)));
    }
  }
}

}  // namespace

bool is_top_key(std::string_view name) {
  return contains(sections.front().keys.known, std::string(name));
}

void check_keys(const Setting& table, const Keys& keys) {
  check_table(table, keys, {});
}

std::vector<Setting> repeated_tables(const Setting& list) {
  if (!list.node().is<Node::List>()) {
    list.expected(fmt::format("a list of tables, each headed [[{}]]", list.key()));
  }
  return list.children();
}

std::optional<Setting> find_one_of(const Setting& table, const std::vector<std::string>& names) {
  std::optional<Setting> found;
  for (const Setting& entry : table.children()) {
    if (!contains(names, entry.node().name)) {
      continue;
    }
    if (found) {
      entry.fail(
          fmt::format("give either {} or {}, not both", found->node().name, entry.node().name));
    }
    found = entry;
  }
  return found;
}

void refuse_keys(const Setting& table, const std::vector<std::string>& names,
                 std::string_view cause) {
  for (const Setting& entry : table.children()) {
    if (contains(names, entry.node().name)) {
      entry.fail(cause);
    }
  }
}

void check_sections(const Setting& root) {
  for (const Section& section : sections) {
    const std::optional<Setting> setting = section.name.empty() ? root : root.find(section.name);
    if (!setting) {
      continue;
    }
    const bool repeats =
        section.repeats || (section.name == "measured" && setting->node().is<Node::List>());
    for (const Setting& table : repeats ? repeated_tables(*setting) : std::vector{*setting}) {
      check_table(table, section.keys, sections);
    }
  }
}

}  // namespace surfheat::config
