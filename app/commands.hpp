#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/console.hpp"
#include "io/geometry/geometry_source.hpp"

/// One function for each command. Bad input throws InputError.
namespace surfheat {

struct RunOptions {
  std::filesystem::path config;
  /// Replaces output.directory.
  std::optional<std::filesystem::path> output;
  /// Each is KEY=VALUE.
  std::vector<std::string> overrides;
  /// Replaces solver.backend.
  std::optional<std::string> backend;
  bool check = false;
  bool resume = false;
  bool overwrite = false;
};

void run_command(const RunOptions& options, Console& console);

struct ConvertOptions {
  GeometrySource source;
  std::filesystem::path output;
  std::optional<double> time;
  /// Make a mesh of each label, named by `output` with "{label}" replaced.
  bool each_label = false;
  std::optional<int> max_triangles;
  bool ascii = false;
  /// For per-vertex data: a result's array, and the mesh that the run read.
  std::optional<std::string> field;
  std::optional<std::filesystem::path> surface;
};

void convert_command(const ConvertOptions& options, Console& console);

void info_command(const std::filesystem::path& file, bool as_json, Console& console);

void init_command(const std::filesystem::path& file, Console& console);

void phantom_command(const std::filesystem::path& file, Console& console);

/// Parses the arguments, and runs the command that they name.
void run_command_line(int argc, const char* const* argv, Console& console);

}  // namespace surfheat
