#include "analysis/picture/labels.hpp"

#include <fmt/core.h>

#include <array>

namespace surfheat {
namespace {

struct Label {
  std::string words;
  std::string unit;
};

Label flux_label(const Quantity& quantity) {
  if (quantity.is_in_wall) {
    return {"Heat flux", "W/m²"};
  }
  // A diffusivity times a gradient.
  const std::string unit = quantity.unit.empty() ? "" : quantity.unit + "·m/s";
  if (!quantity.name.empty()) {
    return {quantity.name + " flux", unit};
  }
  return {quantity.is_temperature ? "Heat flux" : "Flux", unit};
}

Label label_of(std::string_view field, const Quantity& quantity) {
  const auto& [name, unit, is_temperature, is_in_wall] = quantity;
  if (field == "temperature") {
    return {name.empty() ? (is_temperature ? "Temperature" : "Value") : name, unit};
  }
  if (field == "peak_temperature") {
    // The name stays in front, since its letter case is not ours to change: "pH", "GFP".
    return {name.empty() ? (is_temperature ? "Peak temperature" : "Peak value") : name + ", peak",
            unit};
  }
  if (field == "peak_time") {
    return {"Time of the peak", "s"};
  }
  if (field.starts_with("absorbed_")) {
    return {field == "absorbed_flux" ? "Absorbed flux" : "Absorbed sunlight", "W/m\u00b2"};
  }
  if (field == "heat_flux") {
    return flux_label(quantity);
  }
  if (field.starts_with("time_to:") || field.starts_with("time_down_to:")) {
    return {fmt::format("Time to {} {}{}{}", field.starts_with("time_to") ? "reach" : "fall to",
                        with_minus_signs(field.substr(field.find(':') + 1)),
                        unit.empty() ? "" : " ", unit),
            "s"};
  }
  return {std::string(field), ""};
}

}  // namespace

std::string field_label(std::string_view field, const Quantity& quantity, int components) {
  const auto [words, unit] = label_of(field, quantity);
  return words + (components > 1 ? ", magnitude" : "") + (unit.empty() ? "" : " (" + unit + ")");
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
