#pragma once

// The words and numbers in pictures, as UTF-8.

#include <string>
#include <string_view>
#include <vector>

namespace surfheat {

/// What a run's first field holds.
struct Quantity {
  /// The user's own words, which are shown as they are. Either may be empty.
  std::string name;
  std::string unit;
  /// Without a name, any other quantity is only a "Value".
  bool is_temperature = true;
  /// Only a wall's flux is in W/m².
  bool is_in_wall = true;
  /// The array that all this is about: without a temperature, the first species.
  std::string field = "temperature";
  std::vector<std::string> species;
};

/// What an array of a result is. A species may have any name, so no part of a name tells by itself.
struct FieldRole {
  FieldRole(std::string_view field, const Quantity& first);

  /// Whether it is in its quantity's own unit, as a peak is.
  bool is_level() const;
  /// Whether it holds the times of a threshold.
  bool is_threshold() const;

  /// As the temperature's would be called: "peak_temperature" for "u.peak".
  std::string name;
  /// That it is, or derives from.
  Quantity quantity;
  bool is_of_species = false;
};

/// A field's name for the reader, with its unit: "Peak temperature (°C)". An array of the user's
/// keeps its name. With several components it names their magnitude.
std::string field_label(std::string_view field, const Quantity& quantity, int components = 1);

/// With true minus signs for its hyphens.
std::string with_minus_signs(std::string_view text);

/// "×10⁻⁹".
std::string times_power_of_ten(int exponent);

/// In at most that many significant digits: "−12.5", "3×10⁻⁹".
std::string number_text(double value, int digits = 6);

/// "t = 12.5 s".
std::string time_label(double seconds);

}  // namespace surfheat
