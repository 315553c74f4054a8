#pragma once

#include <array>
#include <string_view>

namespace surfheat::config {

/// A unit of measure. Degrees are differences, so they have no offset.
struct Unit {
  /// One of it, in SI.
  double scale = 1;
  /// The powers of metre, kilogram, second and kelvin.
  std::array<int, 4> dimension{};
};

/// Reads products, quotients and whole powers as data sheets write them: "um^2/s", "W/(m K)",
/// "W m-1 K-1", "J/kg°C". All between one `/` and the next divides, as in "W/m K". Letter case
/// counts only where it tells two units apart: mW and MW. Throws InputError.
Unit parse_unit(std::string_view text);

}  // namespace surfheat::config
