#include "io/config/config.hpp"

#include <algorithm>
#include <set>

#include "io/config/json.hpp"
#include "io/config/keys.hpp"
#include "io/config/overrides.hpp"
#include "io/config/parameters.hpp"
#include "io/config/sections.hpp"
#include "io/config/toml.hpp"

namespace surfheat {
namespace config {
namespace {

std::vector<std::string> arrays_named_in(const Problem& problem) {
  std::set<std::string> names;
  for_each_value(problem, [&](const Value& value) {
    if (const auto* array = std::get_if<ArrayName>(&value.source)) {
      names.insert(array->name);
    }
  });
  for (const RegionDefinition& definition : problem.regions) {
    if (const auto* form = std::get_if<region::ArrayIs>(&definition.form)) {
      names.insert(form->array);
    }
  }
  return {names.begin(), names.end()};
}

void record_places(const Setting& parent, std::map<std::string, std::string>& places) {
  for (const Setting& setting : parent.children()) {
    places.emplace(setting.key(), setting.node().place);
    record_places(setting, places);
  }
}

}  // namespace

OverriddenTree read_source(const ConfigSource& source) {
  const auto* text = std::get_if<std::string>(&source.content);
  const auto* given = std::get_if<Node>(&source.content);
  OverriddenTree tree{given != nullptr  ? *given
                      : text != nullptr ? parse_toml(*text, source.file)
                                        : read_toml(source.file)};
  for (const auto& [words, value] : source.overrides) {
    tree.overridden.push_back(value ? apply_override(tree.root, words, *value)
                                    : apply_override(tree.root, words));
  }
  return tree;
}

Config read_sections(const Setting& top, const std::filesystem::path& file, Notices& notices) {
  check_sections(top);
  Names names;
  const Setting root = top.knowing(names);
  const auto section = [&](std::string_view name) {
    return root.with_default(name, Node::Table{});
  };
  Config config{.file = file};
  Problem& problem = config.problem;
  const Context context{file, notices, problem, config.inputs, names};
  record_places(root, config.places);

  if (const auto unit = root.find("temperature_unit")) {
    problem.temperature_unit = read_temperature_unit(*unit);
  }
  const auto has_entries = [&](std::string_view name) {
    const std::optional<Setting> setting = root.find(name);
    return setting && !setting->children().empty();
  };
  problem.has_temperature =
      !has_entries("species") || has_entries("material") || has_entries("initial");
  names.read(root, context);
  config.geometry = read_geometry(section("geometry"), context);
  read_model(section("geometry"), section("material"), config);
  const bool steady = is_steady(section("time"));
  config.solver = read_solver(section("solver"), steady);
  problem.time = read_time(section("time"), config.solver.method, context);
  problem.removed_regions = read_removed_regions(section("geometry"), section("regions"));
  problem.regions = read_regions(section("regions"), context);

  if (problem.has_temperature) {
    problem.material = read_material(section("material"), context);
    problem.initial = read_initial(section("initial"), context);
  }
  if (const auto species = root.find("species")) {
    problem.species = read_species(*species, context);
  }
  if (const auto controls = root.find("controls")) {
    problem.controls = read_controls(*controls, context);
  }
  problem.conditions = read_conditions(root.with_default("conditions", Node::List{}), context);
  if (const auto contacts = root.find("contacts")) {
    problem.contacts = read_contacts(*contacts, context);
  }
  problem.probes = read_probes(root.with_default("probes", Node::List{}), context);
  if (const auto measured = root.find("measured")) {
    problem.measured = read_measured(*measured, context);
  }
  config.output = read_output(section("output"), context, problem);
  check_combinations(root, config);

  if (problem.is_solid) {
    config.geometry.body_arrays = arrays_named_in(problem);
  }
  // The bounds are no part of a run, and JSON cannot hold an infinite one.
  if (const auto fit = root.find("fit")) {
    fit->resolve_to(true);
  }
  config.resolved_json = to_json(root.node());
  return config;
}

}  // namespace config

std::string Config::place_of(const std::string& key) const {
  for (std::string part = key;; part.resize(part.rfind('.'))) {
    if (const auto found = places.find(part); found != places.end()) {
      return found->second;
    }
    if (part.find('.') == std::string::npos) {
      return file.string();
    }
  }
}

Config read_config(const ConfigSource& source, Notices& notices) {
  config::Node root = config::read_source(source).root;
  if (!config::take_sweep(root).children.empty()) {
    notices.note(
        "this is the config's base case, without its [sweep]; `surfheat sweep` runs every case");
  }
  return config::read_sections(config::Setting(root), source.file, notices);
}

}  // namespace surfheat
