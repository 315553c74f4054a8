#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "app/console.hpp"
#include "io/mesh/data_space.hpp"
#include "mesh/coordinates.hpp"

namespace surfheat {

struct SampleOptions {
  std::filesystem::path result;
  std::filesystem::path output;
  /// By default the temperature.
  std::optional<std::string> field;
  std::optional<double> time;
  /// For a result that does not tell.
  std::optional<Space> result_space;
  std::optional<CoordinateKind> coordinates;
  std::optional<std::string> backend;

  std::optional<std::filesystem::path> like;
  /// In the result's unit.
  std::optional<double> band;
  std::optional<double> fill;

  std::optional<std::filesystem::path> points;
  /// Of the points.
  std::optional<Space> space;
};

/// Bad input throws InputError.
void sample_command(const SampleOptions& options, Console& console);

}  // namespace surfheat
