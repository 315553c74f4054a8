#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/config/keys.hpp"
#include "io/config/parameters.hpp"
#include "io/config/sections.hpp"
#include "io/config/values.hpp"

namespace surfheat::config {
namespace {

/// What a type of condition is made of.
struct ConditionForm {
  std::string value_key;
  std::string_view meaning;
  ValueRules rules;
  bool needs_wall = true;
};

ValueRules temperature_rules(Dependence dependence, const Context& context) {
  const std::optional<TemperatureUnit> unit = context.problem.temperature_unit;
  ValueRules rules{.dependence = dependence, .is_temperature = true};
  if (unit == TemperatureUnit::kelvin) {
    rules.range = {.min = 0, .description = "0 (absolute zero) or more"};
  } else if (unit == TemperatureUnit::celsius) {
    rules.range = {.min = -273.15, .description = "-273.15 (absolute zero) or more"};
  }
  return rules;
}

ConditionForm plain_form_of(const Condition& condition, const Context& context) {
  using enum Dependence;
  if (condition.species && condition.type == ConditionType::fixed) {
    return {"value", "the species' value to hold", {.dependence = place_and_time}, false};
  }
  if (condition.species) {
    return {"rate", "the species' change per second", {"1/s", {}, anything}, false};
  }
  switch (condition.type) {
    case ConditionType::fixed:
      return {"temperature", "the temperature to hold", temperature_rules(place_and_time, context),
              false};
    case ConditionType::flux:
      return {"flux", "W/m^2, positive inward", {"W/m^2", {}, anything}};
    case ConditionType::power:
      return {"power", "the watts that go into the region", {"W", {}, time}};
    case ConditionType::convection:
      return {"h",
              "the heat transfer coefficient, in W/(m^2 K)",
              {"W/(m^2 K)", not_negative, anything}};
    case ConditionType::radiation:
      return {"emissivity", "a number from 0 to 1", {"", {0, 1, "0 to 1"}, anything}};
    case ConditionType::sunlight:
      return {"absorptivity", "a number from 0 to 1", {"", {0, 1, "0 to 1"}, anything}};
    case ConditionType::heating:
      return condition.is_total
                 ? ConditionForm{"power", "the watts that go into the region", {"W", {}, time}}
                 : ConditionForm{"heating", "W/m^3, or else power, in W", {"W/m^3", {}, anything}};
    case ConditionType::perfusion:
      return {"perfusion",
              "the blood's flow times its density and specific heat, in W/(m^3 K)",
              {"W/(m^3 K)", not_negative, anything}};
    default:
      return {"rate", "the change of temperature, in K/s", {"K/s", {}, anything}, false};
  }
}

ConditionForm form_of(const Condition& condition, const Context& context) {
  ConditionForm form = plain_form_of(condition, context);
  form.rules.reads_controls = true;
  form.rules.reads_species = form.rules.dependence == Dependence::anything &&
                             condition.type != ConditionType::radiation &&
                             condition.type != ConditionType::sunlight;
  return form;
}

std::optional<int> read_species_of(const Setting& table, const Setting& type,
                                   const Condition& condition, const Context& context) {
  const std::vector<Species>& all = context.problem.species;
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Species::name);
  const std::string choice = fmt::format("one of the species, \"{}\"", fmt::join(names, "\", \""));
  if (context.problem.has_temperature && !table.find("species")) {
    return std::nullopt;
  }
  if (condition.type != ConditionType::fixed && condition.type != ConditionType::rate) {
    type.expected(R"("fixed" or "rate" for a species)");
  }
  const Setting name = table.required("species", choice + ", since there is no temperature");
  const auto found = std::ranges::find(names, name.text());
  if (found == names.end()) {
    name.expected(names.empty() ? "the name of one of [[species]], but there are none" : choice);
  }
  return static_cast<int>(found - names.begin());
}

void check_keys_fit(const Setting& table, const Setting& type, const Condition& condition,
                    const ConditionForm& form) {
  std::vector<std::string> keys{"name", "type", "region", form.value_key};
  if (has_ambient(condition)) {
    keys.emplace_back("ambient");
  }
  if (condition.type == ConditionType::radiation) {
    keys.emplace_back("exchange");
  }
  if (condition.type == ConditionType::sunlight) {
    keys.insert(keys.end(), {"flux", "direction", "sides"});
  }
  if (has_ambient(condition) && !acts_inside(condition)) {
    keys.emplace_back("sides");
  }
  if (condition.species) {
    keys.emplace_back("species");
  } else if (!acts_inside(condition)) {
    keys.emplace_back("side");
  }
  for (const Setting& entry : table.children()) {
    if (std::ranges::find(keys, entry.node().name) == keys.end()) {
      entry.fail(fmt::format("type \"{}\" has no such key: its keys are {}", type.text(),
                             fmt::join(keys, ", ")));
    }
  }
}

/// Whether a value as it is written is a formula or a table of T.
bool is_of_temperature(const Setting& value, const Context& context) {
  const std::optional<Setting> formula = !value.node().is<Node::Table>() ? value
                                         : value.find("of")              ? value.find("of")
                                                                         : value.find("value");
  try {
    return formula && formula->node().is<std::string>() &&
           context.names.formula(*formula, every_variable()).uses(Variable::temperature);
  } catch (const BadInput&) {
    return false;  // `read_value` says what is wrong with it.
  }
}

int read_sides(const Setting& sides, const Condition& condition, const Context& context) {
  if (sides.whole_number() != 1 && sides.whole_number() != 2) {
    sides.expected("1 or 2");
  }
  if (sides.whole_number() == 2 && context.problem.is_solid) {
    sides.fail("a solid's faces have one side, the outer; for a sheet, give material.thickness");
  }
  if (sides.whole_number() == 2 && condition.side) {
    sides.fail("give either sides = 2 or a side, not both");
  }
  return static_cast<int>(sides.whole_number());
}

Sun read_sun(const Setting& table, const Context& context) {
  Sun sun{read_value(table.required("flux", "W/m^2 across the beam, such as 1361 in orbit"),
                     {.si_unit = "W/m^2",
                      .range = not_negative,
                      .dependence = Dependence::time,
                      .reads_controls = true},
                     context)};
  const Setting direction =
      table.required("direction", "three numbers that point towards the sun, such as [1, 0, 1]");
  const std::vector<Setting> parts = direction.items();
  if (parts.size() != 3) {
    direction.expected("three parts, each a number, an \"expression\" of t or a table");
  }
  std::ranges::transform(parts, sun.direction.begin(), [&](const Setting& part) {
    return read_value(part, {"", {}, Dependence::time}, context);
  });
  if (std::ranges::all_of(sun.direction, [](const Value& part) { return part.is_like(0.0); })) {
    direction.fail("this has no length, so it points nowhere");
  }
  return sun;
}

Condition read_condition(const Setting& table, const Context& context) {
  const Setting type = table.required(
      "type", fmt::format("one of \"{}\"", fmt::join(names_of(ConditionType{}), "\", \"")));
  Condition condition{.type = type.choice<ConditionType>()};
  condition.is_total = condition.type == ConditionType::heating &&
                       find_one_of(table, {"heating", "power"}) && table.find("power");
  condition.species = read_species_of(table, type, condition, context);
  const ConditionForm form = form_of(condition, context);
  check_keys_fit(table, type, condition, form);
  if (form.needs_wall && !context.problem.material.is_thermal) {
    type.fail(fmt::format(
        "\"{}\" moves watts, so [material] needs conductivity, density and specific_heat, "
        "and for a shell thickness. With a diffusivity alone, the types are \"fixed\" and \"rate\"",
        type.text()));
  }
  if (condition.type == ConditionType::radiation && !context.problem.temperature_unit) {
    type.fail(R"(radiation needs temperature_unit = "C" or "K", at the top of the file)");
  }
  condition.region = read_region_of(table, context);
  const Setting value = table.required(form.value_key, form.meaning);
  if (form.value_key == "power" && is_of_temperature(value, context)) {
    value.fail(R"(a power is the whole region's, so it cannot depend on T, which varies over it. )"
               R"(Use type = "flux", in W/m^2, which can, or heating, in W/m^3)");
  }
  condition.value = read_value(value, form.rules, context);
  if (has_ambient(condition)) {
    ValueRules rules = temperature_rules(Dependence::place_and_time, context);
    rules.reads_controls = true;
    condition.ambient =
        read_value(table.required("ambient", "the surroundings' temperature"), rules, context);
  }
  condition.side = read_side(table, context);
  if (has_ambient(condition) && !acts_inside(condition)) {
    condition.sides = read_sides(table.with_default("sides", std::int64_t{1}), condition, context);
  }
  // No default is recorded, so that a run of the first release still resumes.
  if (const std::optional<Setting> exchange = table.find("exchange")) {
    condition.exchanges = exchange->boolean();
  }
  if (condition.type == ConditionType::sunlight) {
    condition.sun = read_sun(table, context);
    const std::optional<Setting> sides = table.find("sides");
    condition.sides = sides ? read_sides(*sides, condition, context) : 1;
    condition.takes_any_side = !sides && !condition.side;
  }
  return condition;
}

Value read_initial_value(const Setting& table, const Context& context) {
  return read_value(
      table.required("temperature", "the field at time 0, as a number or an \"expression\""),
      temperature_rules(Dependence::place, context), context);
}

}  // namespace

std::optional<WallSide> read_side(const Setting& table, const Context& context) {
  const std::optional<Setting> side = table.find("side");
  if (side && (context.problem.is_solid || !context.problem.material.is_thermal)) {
    side->fail("only a wall has a front and a back, and [material] has no thickness");
  }
  return side ? std::optional(side->choice<WallSide>()) : std::nullopt;
}

TemperatureUnit read_temperature_unit(const Setting& setting) {
  if (const auto* text = std::get_if<std::string>(&setting.node().content)) {
    const std::string word = lower_case(trimmed(*text));
    if (word == "\u00b0c" || word == "\u2103" || word == "degc" || word == "celsius") {
      setting.resolve_to(std::string("C"));
    } else if (word == "kelvin") {
      setting.resolve_to(std::string("K"));
    }
  }
  // In the order of the enumerators.
  constexpr std::array<std::string_view, 2> words{"C", "K"};
  return static_cast<TemperatureUnit>(setting.one_of(words));
}

std::vector<InitialTemperature> read_initial(const Setting& table, const Context& context) {
  if (context.problem.time.steady && table.children().empty()) {
    return {};
  }
  std::vector<InitialTemperature> initial{{read_initial_value(table, context)}};
  if (const auto list = table.find("regions")) {
    for (const Setting& item : repeated_tables(*list)) {
      check_keys(item, {{"region", "temperature"}});
      initial.push_back({read_initial_value(item, context), read_region_of(item, context)});
    }
  }
  return initial;
}

std::vector<Condition> read_conditions(const Setting& list, const Context& context) {
  std::vector<Condition> conditions;
  std::map<std::string, std::string> places;
  for (const Setting& table : list.children()) {
    const Setting name = table.with_default("name", std::to_string(conditions.size()));
    if (const auto [first, is_new] = places.emplace(name.text(), name.node().place); !is_new) {
      name.fail(
          fmt::format("there is already a condition named \"{}\", at {}: give each its own name",
                      name.text(), first->second));
    }
    conditions.push_back(read_condition(table, context));
    conditions.back().name = name.text();
  }
  return conditions;
}

}  // namespace surfheat::config
