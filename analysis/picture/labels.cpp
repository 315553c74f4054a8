#include "analysis/picture/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace surfheat {
namespace {

bool is_threshold(std::string_view field) {
  return field.starts_with("time_to:") || field.starts_with("time_down_to:");
}

struct KnownField {
  std::string_view name;
  std::string_view words;
  /// Empty for a temperature.
  std::string_view unit;
};

constexpr std::array<KnownField, 4> known_fields{{{"temperature", "Temperature", ""},
                                                  {"peak_temperature", "Peak temperature", ""},
                                                  {"peak_time", "Time of the peak", "s"},
                                                  {"heat_flux", "Heat flux", "W/m²"}}};

std::string field_words(std::string_view field, std::string_view temperature_unit) {
  if (is_threshold(field)) {
    const std::string unit = field_unit("temperature", temperature_unit);
    return fmt::format("Time to {} {}{}{}", field.starts_with("time_to") ? "reach" : "fall to",
                       with_minus_signs(field.substr(field.find(':') + 1)), unit.empty() ? "" : " ",
                       unit);
  }
  const auto* known = std::ranges::find(known_fields, field, &KnownField::name);
  return std::string(known == known_fields.end() ? field : known->words);
}

}  // namespace

std::string field_unit(std::string_view field, std::string_view temperature_unit) {
  const auto* known = std::ranges::find(known_fields, field, &KnownField::name);
  if (known == known_fields.end()) {
    return is_threshold(field) ? "s" : "";
  }
  if (!known->unit.empty()) {
    return std::string(known->unit);
  }
  return std::string(temperature_unit == "C" ? "°C" : temperature_unit);
}

std::string field_label(std::string_view field, std::string_view temperature_unit, int components) {
  const std::string unit = field_unit(field, temperature_unit);
  return field_words(field, temperature_unit) + (components > 1 ? ", magnitude" : "") +
         (unit.empty() ? "" : " (" + unit + ")");
}

std::string with_minus_signs(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    result += letter == '-' ? std::string_view("−") : std::string_view(&letter, 1);
  }
  return result;
}

std::string times_power_of_ten(int exponent) {
  constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = "×10";
  for (const char letter : std::to_string(exponent)) {
    text += letter == '-' ? "⁻" : raised[letter - '0'];
  }
  return text;
}

std::string number_text(double value, int digits) {
  const std::string text = fmt::format("{:.{}g}", value == 0 ? 0.0 : value, digits);
  const std::size_t mark = text.find('e');
  return with_minus_signs(text.substr(0, mark)) +
         (mark == std::string::npos ? "" : times_power_of_ten(std::stoi(text.substr(mark + 1))));
}

std::string time_label(double seconds) {
  return "t = " + number_text(seconds) + " s";
}

}  // namespace surfheat
