#include "io/config/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "core/index.hpp"
#include "core/limits.hpp"
#include "io/config/contains.hpp"
#include "io/config/values.hpp"
#include "io/text/units.hpp"

namespace surfheat::config {
namespace {

/// None if it is no formula. Reading it says what is wrong then.
std::vector<std::string> names_mentioned(const Setting& setting) {
  const std::string* text = std::get_if<std::string>(&setting.node().content);
  try {
    return text != nullptr && !setting.node().held ? names_in(*text) : std::vector<std::string>();
  } catch (const BadInput&) {
    return {};
  }
}

/// Those in its formula, or in the numbers of its table.
void add_ingredients(const Setting& setting, std::vector<std::string>& names) {
  std::ranges::copy(names_mentioned(setting), std::back_inserter(names));
  for (const Setting& part : setting.children()) {
    const std::string& key = part.node().name;
    if (key.empty() || key == "value" || key == "period" ||
        (key == "table" && part.node().is<Node::List>())) {
      add_ingredients(part, names);
    }
  }
}

}  // namespace

void Names::add(const Setting& place, const std::string& name, Expression meaning) {
  if (const std::string fault = fault_of_name(name); !fault.empty()) {
    place.fail(fault);
  }
  if (!scope_.names.emplace(name, std::move(meaning)).second) {
    place.fail(fmt::format(
        "there is already a species, a control or a parameter named \"{}\": give each its own name",
        name));
  }
}

void Names::read(const Setting& root, const Context& context) {
  const std::optional<Setting> geometry = root.find("geometry");
  const std::optional<Setting> unit = geometry ? geometry->find("unit") : std::nullopt;
  const std::string* spelling = unit ? std::get_if<std::string>(&unit->node().content) : nullptr;
  is_in_metres_ = spelling != nullptr && find_unit(*spelling).value_or(Unit{0}).scale == 1;

  const auto add_all = [&](std::string_view key, Variable variable, int most) {
    const std::optional<Setting> list = root.find(key);
    for (int index = 0; const Setting& table : list ? list->children() : std::vector<Setting>()) {
      const Setting name = table.required("name", "the name that formulas know it by");
      if (index == most) {
        table.fail(fmt::format("a config may have {} {}", most, key));
      }
      add(name, name.text(), Expression({{Opcode::variable, variable, 0, index++}}));
    }
  };
  add_all("species", Variable::species, limits::species);
  add_all("controls", Variable::control, limits::controls);

  const std::optional<Setting> table = root.find("parameters");
  if (!table) {
    return;
  }
  if (!table->node().is<Node::Table>()) {
    table->expected("a table of names and values");
  }
  for (const Setting& parameter : table->children()) {
    if (scope_.names.contains(parameter.node().name)) {
      add(parameter, parameter.node().name, Expression());
    }
  }
  std::vector<std::string> waiting;
  for (const Setting& parameter : table->children()) {
    read_parameter(*table, parameter, context, waiting);
  }
}

// They may stand in any order, so each first reads those that it mentions.
void Names::read_parameter(const Setting& table, const Setting& parameter, const Context& context,
                           std::vector<std::string>& waiting) {
  const std::string& name = parameter.node().name;
  if (scope_.names.contains(name)) {
    return;
  }
  if (contains(waiting, name)) {
    parameter.fail(
        fmt::format("this depends on itself: {} needs {}",
                    fmt::join(std::ranges::find(waiting, name), waiting.end(), " needs "), name));
  }
  if (std::ssize(waiting) == limits::expression_nesting) {
    parameter.fail(fmt::format("parameters are nested more than {} deep", waiting.size()));
  }
  if (const std::string fault = fault_of_name(name); !fault.empty()) {
    parameter.fail(fault);
  }
  std::vector<std::string> ingredients;
  add_ingredients(parameter, ingredients);
  waiting.push_back(name);
  for (const std::string& ingredient : ingredients) {
    if (const std::optional<Setting> other = table.find(ingredient)) {
      read_parameter(table, *other, context, waiting);
    }
  }
  waiting.pop_back();

  note_unit(parameter, ingredients);
  const std::optional<Setting> unit =
      parameter.node().is<Node::Table>() ? parameter.find("unit") : std::nullopt;
  const std::string unit_text = unit ? unit->text() : "";
  Value value = read_value(parameter,
                           {.si_unit = unit_text,
                            .dependence = Dependence::anything,
                            .reads_species = true,
                            .reads_controls = true},
                           context);
  if (!std::holds_alternative<Expression>(value.source) &&
      !std::holds_alternative<Table>(value.source)) {
    maps_.push_back(std::move(value));
    add(parameter, name, Expression({{Opcode::variable, Variable::map, 0, count_of(maps_) - 1}}));
    return;
  }
  Expression meaning = parameter.blame([&] { return as_formula(value); });
  if (value.scale != 1) {
    const Scope own{{{"a", std::move(meaning)}}};
    meaning = Expression(fmt::format("a*{}", value.scale), every_variable(), &own);
  }
  add(parameter, name, std::move(meaning));
}

void Names::note_unit(const Setting& parameter, const std::vector<std::string>& ingredients) {
  const std::string& name = parameter.node().name;
  for (std::set<std::string>* const marked : {&with_unit_, &with_metres_}) {
    if (std::ranges::any_of(ingredients, [&](auto& each) { return marked->contains(each); })) {
      marked->insert(name);
    }
  }
  const std::optional<Setting> setting =
      parameter.node().is<Node::Table>() ? parameter.find("unit") : std::nullopt;
  if (!setting) {
    return;
  }
  const std::string text = setting->text();
  // Letter case is ignored in units, so uM would pass for a length.
  for (std::size_t at = text.find('M'); at != std::string::npos; at = text.find('M', at + 1)) {
    if (at + 1 == text.size() || std::isalpha(static_cast<unsigned char>(text[at + 1])) == 0) {
      setting->fail(
          R"(concentrations are not converted: keep them all in one unit, and name only the )"
          R"(rest, as "1/s" for 1/(uM s). A metre is "m")");
    }
  }
  const Unit unit = setting->blame([&] { return parse_unit(text); });
  if (unit.is_temperature()) {
    setting->fail("a temperature takes no unit: it is in temperature_unit, at the top of the file");
  }
  with_unit_.insert(name);
  const auto [metres, kilograms, seconds, kelvins] = unit.dimension;
  if (metres != 0 && kilograms == 0 && seconds >= -1 && kelvins == 0) {
    with_metres_.insert(name);
  }
}

std::optional<std::string> Names::first_with_unit(const std::string& text) const {
  const std::vector<std::string> names = names_in(text);
  const auto found = std::ranges::find_first_of(names, with_unit_);
  return found != names.end() ? std::optional(*found) : std::nullopt;
}

void Names::refuse_metres(const Setting& setting) const {
  const std::vector<std::string> names = names_mentioned(setting);
  const auto found = std::ranges::find_first_of(names, with_metres_);
  if (found != names.end() && !is_in_metres_) {
    setting.fail(fmt::format(
        "'{}' has a unit, and so is converted to metres, but positions are in the geometry's unit. "
        "Give the parameter as a plain number",
        *found));
  }
}

Expression Names::formula(const Setting& setting, const std::vector<Variable>& allowed) const {
  const std::string text = setting.text();
  Expression formula = setting.blame([&] { return Expression(text, allowed, &scope_); });
  if (formula.uses(Variable::x) || formula.uses(Variable::y) || formula.uses(Variable::z)) {
    refuse_metres(setting);
  }
  return formula;
}

std::optional<double> Names::number(const Setting& setting) const {
  if (std::ranges::none_of(names_mentioned(setting),
                           [&](const std::string& name) { return scope_.names.contains(name); })) {
    return std::nullopt;
  }
  if (!setting.key().starts_with("parameters.")) {
    refuse_metres(setting);
  }
  return formula(setting, {})({});
}

}  // namespace surfheat::config
