#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/errors.hpp"
#include "io/config/geometry_source.hpp"
#include "io/config/node.hpp"
#include "io/config/pending_inputs.hpp"
#include "io/result/result_format.hpp"
#include "sim/model/problem.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat {

struct OutputSettings {
  std::filesystem::path directory;
  std::vector<ResultFormat> formats{ResultFormat::vtkhdf, ResultFormat::xdmf};
  /// The first is the temperature, or without one the first species. The last are the thresholds'.
  std::vector<std::string> fields{"temperature"};
  /// Whether the run draws preview.png and history.svg.
  bool preview = true;
  /// Whether the run goes on from the result in `directory`. Only --resume sets it.
  bool resume = false;
  /// What pictures call the field and its unit. Each is empty unless the config gives it.
  std::string name;
  std::string unit;
  /// The file of the initial value, whose column may name the field.
  std::optional<VertexFile> initial_file;
};

/// A config file, checked and with its defaults filled in. Paths are ready to open.
struct Config {
  GeometrySource geometry;
  Problem problem;
  SolverSettings solver;
  OutputSettings output;
  /// The values and regions that these are for hold nothing until `load_inputs` has run.
  PendingInputs inputs;

  /// The file's settings with overrides and defaults applied, as a JSON object of the same shape:
  /// constants in SI, paths absolute, choices in their standard spelling.
  std::string resolved_json;
  /// For each of `inputs.files`, a digest of each file behind it. InputDigests fills it in.
  std::map<std::string, std::vector<std::string>> input_digests;

  /// Where a dotted key ("probes.0.point") was set, for messages: "liver.toml:12", "--set". For a
  /// key that was not set, the place of its nearest parent that was, or else the file's name.
  std::string place_of(const std::string& key) const;

  std::filesystem::path file;
  std::map<std::string, std::string> places;
};

/// Adds the file and line to a SettingError that `step` throws.
template <class Step>
auto placing_errors(const Config& config, const Step& step) {
  try {
    return step();
  } catch (const SettingError& error) {
    throw BadInput(config.place_of(error.key()) + ": " + error.what());
  }
}

/// "KEY=VALUE"; or, with a `value`, the key alone.
struct Override {
  std::string text;
  std::optional<config::Node> value;
};

/// Where a config's settings come from.
struct ConfigSource {
  /// Unless there is no `content`, only the name that messages give it.
  std::filesystem::path file;
  std::vector<Override> overrides;
  /// Nothing, TOML, or a top table.
  std::variant<std::monostate, std::string, config::Node> content;
};

/// Throws BadInput, with the file, line, key and what was expected. It writes nothing. The files
/// that the config names must exist, but only tables and the measured curve are opened.
Config read_config(const ConfigSource& source, Notices& notices);

}  // namespace surfheat
