#pragma once

#include <string_view>

namespace surfheat {

/// Such as "1.2.3".
constexpr std::string_view program_version() {
  return SURFHEAT_VERSION;
}

}  // namespace surfheat
