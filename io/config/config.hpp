#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/geometry/geometry_source.hpp"
#include "io/result/result_format.hpp"
#include "sim/model/problem.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat {

struct OutputSettings {
  std::filesystem::path directory;
  std::vector<ResultFormat> formats{ResultFormat::vtkhdf, ResultFormat::xdmf};
  std::vector<std::string> fields{"temperature"};
};

/// A file with a value for each vertex of the geometry.
struct VertexFile {
  std::filesystem::path file;
  /// A name, or an index from 0. Empty where the user did not say.
  std::optional<std::variant<std::int64_t, std::string>> column;
};

/// A config file, checked and with its defaults filled in. Paths are ready to open.
struct Config {
  GeometrySource geometry;
  Problem problem;
  SolverSettings solver;
  OutputSettings output;
  /// If set, the caller loads it into `problem.initial_temperature`, which holds no values till
  /// then.
  std::optional<VertexFile> initial_file;

  /// The file's settings with overrides and defaults applied, as a JSON object of the same shape:
  /// quantities in SI, paths absolute, choices in their standard spelling.
  std::string resolved_json;

  /// Where a dotted key ("probes.0.point") was set, for messages: "liver.toml:12", "--set". For a
  /// key that was not set, the place of its nearest parent that was, or else the file's name.
  std::string place_of(const std::string& key) const;

  std::filesystem::path file;
  std::map<std::string, std::string> places;
};

/// Reads `file`, then applies each "KEY=VALUE" of `overrides`. Throws InputError, with the file,
/// line, key and what was expected. It writes nothing. The files that the config names must exist,
/// but are not opened.
Config read_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                   Notices& notices);

}  // namespace surfheat
