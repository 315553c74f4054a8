#pragma once

#include <filesystem>

#include "io/config/config.hpp"

namespace surfheat::config {

class Names;

/// What reading a setting needs to know, beside the setting.
struct Context {
  std::filesystem::path config_file;
  Notices& notices;
  /// As far as it is read. The temperature unit, the time and the regions come before any value.
  const Problem& problem;
  /// Collects the files that can be loaded only beside the geometry.
  PendingInputs& inputs;
  const Names& names;
};

}  // namespace surfheat::config
