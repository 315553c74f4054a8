#include <fmt/format.h>

#include <array>

#include "io/config/sections.hpp"

namespace surfheat::config {

TemperatureUnit read_temperature_unit(const Setting& setting) {
  // In the order of the enumerators.
  constexpr std::array<std::string_view, 2> words{"C", "K"};
  return static_cast<TemperatureUnit>(setting.one_of(words));
}

Material read_material(const Setting& table) {
  constexpr std::string_view rule =
      "either diffusivity alone, or all of conductivity, density, specific_heat and thickness";
  std::optional<Setting> first_thermal;
  for (const char* name : {"conductivity", "density", "specific_heat", "thickness"}) {
    first_thermal = first_thermal ? first_thermal : table.find(name);
  }
  if (!first_thermal) {
    return Diffusive{read_material_property(table.required("diffusivity", rule), "m^2/s")};
  }
  if (table.find("diffusivity")) {
    first_thermal->fail(fmt::format("give {}", rule));
  }
  const auto property = [&](std::string_view name, std::string_view si_unit) {
    return read_material_property(table.required(name, rule), si_unit);
  };
  return Thermal{.conductivity = property("conductivity", "W/(m K)"),
                 .density = property("density", "kg/m^3"),
                 .specific_heat = property("specific_heat", "J/(kg K)"),
                 .thickness = property("thickness", "m")};
}

std::variant<Value, VertexFile> read_initial(const Setting& table,
                                             std::optional<TemperatureUnit> unit,
                                             const Context& context) {
  const Setting temperature =
      table.required("temperature", "the field at time 0, as a number or an \"expression\"");
  auto source = read_surface_value(temperature, context);
  const Expression* formula = std::get_if<Expression>(std::get_if<Value>(&source));
  if (unit && formula != nullptr && formula->is_constant()) {
    const double absolute_zero = unit == TemperatureUnit::kelvin ? 0 : -273.15;
    if ((*formula)({}) < absolute_zero) {
      temperature.expected(fmt::format("{} (absolute zero) or more", absolute_zero));
    }
  }
  return source;
}

}  // namespace surfheat::config
