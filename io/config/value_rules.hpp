#pragma once

#include <limits>
#include <string_view>

namespace surfheat::config {

/// The finite numbers that make sense for a value, in SI.
struct Range {
  double min = std::numeric_limits<double>::lowest();
  double max = std::numeric_limits<double>::max();
  /// Follows "expected".
  std::string_view description = "a finite number";

  bool holds(double number) const { return number >= min && number <= max; }
};

inline constexpr Range not_negative{.min = 0, .description = "0 or more"};
inline constexpr Range positive{.min = std::numeric_limits<double>::min(),
                                .description = "a positive number"};

/// What a value may depend on. Place is position and normal.
enum class Dependence { place, time, place_and_time, place_and_temperature, anything };

/// What a key asks of its value.
struct ValueRules {
  /// Empty for a value that takes no unit.
  std::string_view si_unit;
  Range range;
  Dependence dependence = Dependence::place;
  /// Whether a table must say if it is of t or of T, because neither goes without saying.
  bool table_needs_of = false;
  /// Then it is in `temperature_unit`.
  bool is_temperature = false;
  bool reads_species = false;
  bool reads_controls = false;
};

}  // namespace surfheat::config
