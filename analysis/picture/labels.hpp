#pragma once

// The words and numbers in pictures, as UTF-8.

#include <string>
#include <string_view>

namespace surfheat {

/// The unit of a field that a run writes, such as "°C", "s" or "W/m²". It is empty for any other
/// array. `temperature_unit` is "C", "K", or empty if the run gave none.
std::string field_unit(std::string_view field, std::string_view temperature_unit);

/// A field's name for the reader, with its unit: "Peak temperature (°C)". An array of the user's
/// keeps its name. With several components it names their magnitude.
std::string field_label(std::string_view field, std::string_view temperature_unit,
                        int components = 1);

/// With true minus signs for its hyphens.
std::string with_minus_signs(std::string_view text);

/// "×10⁻⁹".
std::string times_power_of_ten(int exponent);

/// In at most that many significant digits: "−12.5", "3×10⁻⁹".
std::string number_text(double value, int digits = 6);

/// "t = 12.5 s".
std::string time_label(double seconds);

}  // namespace surfheat
