#pragma once

#include <string>
#include <vector>

#include "io/config/setting.hpp"

namespace surfheat::config {

/// What a table may hold.
struct Keys {
  std::vector<std::string> known;
  /// Kept for later versions: refused, unless they are false or empty and so ask for nothing.
  std::vector<std::string> planned;
};

/// Refuses any other key in `table`, and suggests the nearest.
void check_keys(const Setting& table, const Keys& keys);

/// The same for the top table and all its sections, where a key in the wrong one is told the right
/// one. It comes before any reading, so that a misspelt key is not reported as a missing one.
void check_sections(const Setting& root);

}  // namespace surfheat::config
