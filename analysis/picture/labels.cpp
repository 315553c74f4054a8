#include "analysis/picture/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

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

/// What happens at a threshold's time. Empty for any other field.
std::string_view event_of(std::string_view field) {
  return field.starts_with("time_to:")        ? "reach"
         : field.starts_with("time_down_to:") ? "fall to"
         : field.starts_with("time_back_to:") ? "fall back to"
                                              : "";
}

Label label_of(const FieldRole& role) {
  const std::string& field = role.name;
  const std::string& name = role.quantity.name;
  const std::string& unit = role.quantity.unit;
  const bool is_temperature = role.quantity.is_temperature;
  if (field == "temperature") {
    return {name.empty() ? (is_temperature ? "Temperature" : "Value") : name, unit};
  }
  if (field == "peak_temperature") {
    // The name stays in front, since its letter case is not ours to change: "pH", "GFP".
    return {name.empty() ? (is_temperature ? "Peak temperature" : "Peak value") : name + ", peak",
            unit};
  }
  if (field == "heat_flux") {
    return flux_label(role.quantity);
  }
  const std::string time = role.is_of_species ? name + ", time" : "Time";
  if (field == "peak_time") {
    return {time + " of the peak", "s"};
  }
  if (role.is_threshold()) {
    return {fmt::format("{} to {} {}{}{}", time, event_of(field),
                        with_minus_signs(field.substr(field.find(':') + 1)),
                        unit.empty() ? "" : " ", unit),
            "s"};
  }
  const std::map<std::string_view, Label> fixed_labels{
      {"absorbed_flux", {"Absorbed flux", "W/m²"}},
      {"absorbed_sunlight", {"Absorbed sunlight", "W/m²"}},
      {"melt_fraction", {"Melt fraction", ""}},
      {"peak_melt_fraction", {"Peak melt fraction", ""}}};
  const auto found = fixed_labels.find(field);
  return found != fixed_labels.end() ? found->second : Label{field, ""};
}

}  // namespace

FieldRole::FieldRole(std::string_view field, const Quantity& first) : name(field) {
  const std::string_view owner = field.substr(0, field.find('.'));
  const std::string_view rest = field.substr(std::min(owner.size() + 1, field.size()));
  is_of_species =
      std::ranges::count(first.species, owner) > 0 &&
      (owner == field || rest == "peak" || rest == "peak_time" || !event_of(rest).empty());
  quantity = first.field == (is_of_species ? owner : "temperature")
                 ? first
                 : Quantity{.is_temperature = false, .is_in_wall = false};
  if (is_of_species) {
    name = owner == field ? "temperature" : (rest == "peak" ? "peak_temperature" : rest);
    quantity.name = quantity.name.empty() ? owner : quantity.name;
  }
}

bool FieldRole::is_level() const {
  return name == "temperature" || name == "peak_temperature" || name == "temperature_front" ||
         name == "temperature_back";
}

bool FieldRole::is_threshold() const {
  return !event_of(name).empty();
}

std::string field_label(std::string_view field, const Quantity& quantity, int components) {
  const auto [words, unit] = label_of(FieldRole(field, quantity));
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
