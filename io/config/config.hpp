#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/config/pending_inputs.hpp"
#include "io/geometry/geometry_source.hpp"
#include "io/result/result_format.hpp"
#include "sim/model/problem.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat {

struct OutputSettings {
  std::filesystem::path directory;
  std::vector<ResultFormat> formats{ResultFormat::vtkhdf, ResultFormat::xdmf};
  /// Temperature is always the first. The last are those of Problem::thresholds.
  std::vector<std::string> fields{"temperature"};
  /// Whether the run draws preview.png and history.svg.
  bool preview = true;
  /// Whether the run goes on from the result in `directory`. Only --resume sets it.
  bool resume = false;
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
  /// For each of `inputs.files`, a digest of each file behind it. Only a sweep fills it in.
  std::map<std::string, std::vector<std::string>> input_digests;

  /// Where a dotted key ("probes.0.point") was set, for messages: "liver.toml:12", "--set". For a
  /// key that was not set, the place of its nearest parent that was, or else the file's name.
  std::string place_of(const std::string& key) const;

  std::filesystem::path file;
  std::map<std::string, std::string> places;
};

/// Reads `file`, then applies each "KEY=VALUE" of `overrides`. Throws InputError, with the file,
/// line, key and what was expected. It writes nothing. The files that the config names must exist,
/// but only tables and the measured curve are opened.
Config read_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                   Notices& notices);

/// The same for the `text` that `file` would hold.
Config parse_config(std::string_view text, const std::filesystem::path& file,
                    const std::vector<std::string>& overrides, Notices& notices);

}  // namespace surfheat
