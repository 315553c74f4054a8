#include <fmt/core.h>

#include <algorithm>

#include "io/config/keys.hpp"
#include "io/config/parameters.hpp"
#include "io/config/paths.hpp"
#include "io/config/quantities.hpp"
#include "io/config/sections.hpp"
#include "io/config/values.hpp"

namespace surfheat::config {
namespace {

const std::vector<std::string> wall_keys{"conductivity", "density", "specific_heat", "thickness"};

decltype(Anisotropic::direction) read_direction(const Setting& setting, const Context& context) {
  const auto read_array = [&](const Setting& array) {
    const std::optional<std::string> held = read_held_array(array, setting.key(), 3, context);
    return ArrayName{held ? *held : array.text()};
  };
  if (const DataArray* array = array_in(setting.node().held);
      array != nullptr && array->components > 1) {
    return read_array(setting);
  }
  if (setting.node().is<Node::Table>()) {
    check_keys(setting, {{"array"}});
    return read_array(setting.required("array", "the name of an array of vectors"));
  }
  const std::vector<Setting> items = setting.items();
  if (items.size() != 3) {
    setting.expected("three numbers or formulas, as [x, y, z]");
  }
  std::array<Expression, 3> parts{Expression(), Expression(), Expression()};
  std::ranges::transform(items, parts.begin(), [&](const Setting& item) {
    return item.node().is<std::string>() ? read_formula_of_place(item, context)
                                         : Expression(item.number());
  });
  if (std::ranges::all_of(
          parts, [](const Expression& each) { return each.is_constant() && each({}) == 0; })) {
    setting.fail("expected a direction, but all three numbers are 0");
  }
  return parts;
}

Anisotropic read_anisotropic(const Setting& table, std::string_view si_unit,
                             const Context& context) {
  check_keys(table, {{"along", "across", "direction", "unit"}});
  const std::optional<Setting> unit = table.find("unit");
  const auto part = [&](std::string_view name) {
    const Setting setting = table.required(name, fmt::format("the value {} the direction", name));
    if (unit && setting.node().is<Node::Table>()) {
      refuse_keys(setting, {"unit"},
                  "give a unit either here or beside along and across, not both");
    }
    if (unit && setting.node().is<std::string>() && context.names.first_with_unit(setting.text())) {
      unit->fail("give a unit either here or with the parameter, not both");
    }
    Value value = read_value(setting, {si_unit, positive}, context);
    value.scale *= unit ? read_unit(*unit, si_unit) : 1;
    return value;
  };
  const Setting direction = table.required("direction", R"([x, y, z] or { array = "name" })");
  return {part("along"), part("across"), read_direction(direction, context), direction.key()};
}

LatentHeat read_latent_heat(const Setting& setting, const Context& context) {
  const ValueRules rules{"J/kg", not_negative};
  constexpr std::string_view form = "{ value = 2.7e5, solidus = 1450, liquidus = 1500 }, or 0";
  if (!setting.node().is<Node::Table>()) {
    LatentHeat none{read_value(setting, rules, context)};
    if (!none.value.is_like(0.0)) {
      setting.expected(form);
    }
    return none;
  }
  check_keys(setting, {{"value", "unit", "solidus", "liquidus"}});
  const Setting value = setting.required("value", "the heat of melting, in J/kg");
  const std::optional<Setting> unit = setting.find("unit");
  if (unit && (value.node().is<Node::Table>() ||
               (value.node().is<std::string>() && context.names.first_with_unit(value.text())))) {
    unit->fail("give a unit either here or with the value, not both");
  }
  const Setting liquidus = setting.required(
      "liquidus", "the temperature at which all has melted; for a pure substance, the solidus");
  LatentHeat heat{read_value(value, rules, context),
                  setting.required("solidus", "the temperature at which melting starts").number(),
                  liquidus.number()};
  heat.value.scale *= unit ? read_unit(*unit, rules.si_unit) : 1;
  if (heat.liquidus < heat.solidus) {
    liquidus.expected(fmt::format("at least the solidus, {}", heat.solidus));
  }
  return heat;
}

/// Those that the table gives.
MaterialProperties read_properties(const Setting& table, const Context& context) {
  if (context.problem.is_solid) {
    refuse_keys(table, {"thickness", "layers"},
                "this is for a shell's wall, but the model is a solid, as it is by default where "
                "[material] has no thickness");
  }
  const auto property = [&](std::string_view name, std::string_view si_unit,
                            Dependence dependence) {
    const std::optional<Setting> setting = table.find(name);
    return setting
               ? std::optional(read_value(*setting, {si_unit, positive, dependence, true}, context))
               : std::nullopt;
  };
  MaterialProperties properties;
  if (const auto diffusivity = table.find("diffusivity")) {
    properties.conduction = read_conduction(*diffusivity, {"m^2/s", positive}, context);
  } else if (const auto conductivity = table.find("conductivity")) {
    properties.conduction = read_conduction(*conductivity, {"W/(m K)", positive}, context);
  }
  properties.density = property("density", "kg/m^3", Dependence::place_and_temperature);
  properties.specific_heat =
      property("specific_heat", "J/(kg K)", Dependence::place_and_temperature);
  properties.thickness = property("thickness", "m", Dependence::place);
  if (const auto latent_heat = table.find("latent_heat")) {
    properties.latent_heat = read_latent_heat(*latent_heat, context);
  }
  return properties;
}

/// Checks that the table has all that either kind of material needs.
bool is_thermal_material(const Setting& table, bool is_solid) {
  constexpr std::string_view rule =
      "either diffusivity alone, or all of conductivity, density and specific_heat, and for a "
      "shell thickness";
  if (table.find("diffusivity")) {
    refuse_keys(table, wall_keys, fmt::format("give {}", rule));
    refuse_keys(table, {"latent_heat"}, "this needs conductivity, density and specific_heat");
    refuse_keys(table, {"layers"}, "this is for a wall, which has a conductivity and a thickness");
    return false;
  }
  if (std::ranges::none_of(wall_keys, [&](auto& name) { return table.find(name).has_value(); })) {
    table.required("diffusivity", rule);
  }
  for (const std::string& name : wall_keys) {
    if (name != "thickness" || !is_solid) {
      table.required(name, rule);
    }
  }
  return true;
}

MaterialProperties read_override(const Setting& table, bool is_thermal, const Context& context) {
  check_keys(table, {{"region", "diffusivity", "conductivity", "density", "specific_heat",
                      "thickness", "latent_heat"}});
  if (is_thermal) {
    refuse_keys(
        table, {"diffusivity"},
        "[material] has a conductivity, so give conductivity, density, specific_heat or thickness");
  } else {
    refuse_keys(table, wall_keys, "[material] has a diffusivity alone, so give a diffusivity");
    refuse_keys(table, {"latent_heat"}, "this needs conductivity, density and specific_heat");
  }
  const std::string region = read_region_of(table, context);
  if (table.children().size() == 1) {
    table.fail("expected at least one property beside the region");
  }
  MaterialProperties properties = read_properties(table, context);
  properties.region = region;
  return properties;
}

}  // namespace

Conduction read_conduction(const Setting& setting, const ValueRules& rules,
                           const Context& context) {
  if (setting.node().is<Node::Table>() &&
      (setting.find("along") || setting.find("across") || setting.find("direction"))) {
    return read_anisotropic(setting, rules.si_unit, context);
  }
  ValueRules varying = rules;
  varying.dependence = Dependence::anything;
  varying.table_needs_of = true;
  Value value = read_value(setting, varying, context);
  if (value.uses(Variable::map) &&
      (value.uses(Variable::time) || value.uses(Variable::temperature))) {
    setting.fail("this may read maps and random numbers, or else change during the run, not both");
  }
  return value;
}

Material read_material(const Setting& table, const Context& context) {
  Material material{is_thermal_material(table, context.problem.is_solid),
                    {read_properties(table, context)}};
  if (const auto layers = table.find("layers")) {
    constexpr int most_layers = 1000;
    if (layers->whole_number() < 1 || layers->whole_number() > most_layers) {
      layers->expected(fmt::format("a whole number from 1 to {}", most_layers));
    }
    material.wall_layers = static_cast<int>(layers->whole_number());
  }
  if (const auto list = table.find("regions")) {
    for (const Setting& item : repeated_tables(*list)) {
      material.layers.push_back(read_override(item, material.is_thermal, context));
    }
  }
  return material;
}

}  // namespace surfheat::config
