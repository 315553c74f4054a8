#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "app/console.hpp"

namespace surfheat {

struct SmoothOptions {
  std::filesystem::path surface;
  std::filesystem::path data;
  std::filesystem::path output;
  /// In the surface's unit: finite, and not negative. Exactly one must be given.
  std::optional<double> fwhm;
  std::optional<double> sigma;
  std::optional<std::filesystem::path> roi;
  std::optional<std::string> backend;
};

void smooth_command(const SmoothOptions& options, Console& console);

}  // namespace surfheat
