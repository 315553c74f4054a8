#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace surfheat {

/// A unit of measure.
struct Unit {
  /// One of it, in SI.
  double scale = 1;
  /// The powers of metre, kilogram, second and kelvin.
  std::array<int, 4> dimension{};
  /// Of a scale of temperature that stands alone: its 0, in kelvin. Elsewhere degrees are
  /// differences.
  double zero = 0;

  bool is_temperature() const { return dimension == std::array{0, 0, 0, 1}; }
  /// But for rounding.
  bool is_same_as(const Unit& other) const;
  /// So many of this unit, in another of the same dimension.
  double convert(double number, const Unit& to) const;
};

/// Reads products, quotients and whole powers as data sheets write them: "um^2/s", "W/(m K)",
/// "W m-1 K-1", "J/kg°C". All between one `/` and the next divides, as in "W/m K". Letter case
/// counts only where it tells two units apart: mW and MW. Throws BadInput.
Unit parse_unit(std::string_view text);

/// The same, or none.
std::optional<Unit> find_unit(std::string_view text);

}  // namespace surfheat
