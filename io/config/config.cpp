#include "io/config/config.hpp"

#include "io/config/json.hpp"
#include "io/config/keys.hpp"
#include "io/config/overrides.hpp"
#include "io/config/sections.hpp"
#include "io/config/toml.hpp"

namespace surfheat {
namespace config {
namespace {

void record_places(const Setting& parent, std::map<std::string, std::string>& places) {
  for (const Setting& setting : parent.children()) {
    places.emplace(setting.key(), setting.node().place);
    record_places(setting, places);
  }
}

Config read_sections(const Setting& root, const Context& context) {
  check_sections(root);
  const auto section = [&](std::string_view name) {
    return root.with_default(name, Node::Table{});
  };
  Config config;
  Problem& problem = config.problem;
  config.file = context.config_file;
  record_places(root, config.places);

  if (const auto unit = root.find("temperature_unit")) {
    problem.temperature_unit = read_temperature_unit(*unit);
  }
  config.geometry = read_geometry(section("geometry"), context);
  problem.material = read_material(section("material"));
  auto initial = read_initial(section("initial"), problem.temperature_unit, context);
  if (auto* file = std::get_if<VertexFile>(&initial)) {
    config.initial_file = std::move(*file);
    problem.initial_temperature = VertexValues{};
  } else {
    problem.initial_temperature = std::get<Value>(std::move(initial));
  }
  config.solver = read_solver(section("solver"));
  problem.time = read_time(section("time"), config.solver.method, context);
  problem.probes = read_probes(root.with_default("probes", Node::List{}));
  config.output = read_output(section("output"), context);

  config.resolved_json = to_json(root.node());
  return config;
}

}  // namespace
}  // namespace config

std::string Config::place_of(const std::string& key) const {
  if (const auto found = places.find(key); found != places.end()) {
    return found->second;
  }
  const std::size_t dot = key.rfind('.');
  return dot == std::string::npos ? file.string() : place_of(key.substr(0, dot));
}

Config read_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                   Notices& notices) {
  config::Node root = config::read_toml(file);
  for (const std::string& assignment : overrides) {
    config::apply_override(root, assignment);
  }
  return config::read_sections(config::Setting(root), {file, notices});
}

}  // namespace surfheat
