#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "app/console.hpp"
#include "io/mesh/data_space.hpp"

namespace surfheat {

struct CompareOptions {
  /// The difference is A - B, on the mesh of A.
  std::filesystem::path a;
  std::filesystem::path b;
  /// By default the temperature.
  std::optional<std::string> field;
  /// Compares just this frame.
  std::optional<double> time;
  /// In A's unit. Its vertices that are farther from B are left out.
  std::optional<double> max_distance;
  /// A folder for the difference, as a result.
  std::optional<std::filesystem::path> output;
  /// A PNG of A, B and the difference, and its view as `parse_view` takes it.
  std::optional<std::filesystem::path> picture;
  std::optional<std::string> view;
  /// For each result that leaves it in doubt.
  std::optional<CoordinateKind> coordinates;
  bool as_json = false;
  std::optional<std::string> backend;
};

/// Bad input throws InputError.
void compare_command(const CompareOptions& options, Console& console);

}  // namespace surfheat
