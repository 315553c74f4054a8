#include "io/config/values.hpp"

#include <fmt/core.h>

#include "io/config/curve_file.hpp"
#include "io/config/keys.hpp"
#include "io/config/parameters.hpp"
#include "io/config/paths.hpp"
#include "io/config/quantities.hpp"
#include "io/config/tables.hpp"

namespace surfheat::config {
namespace {

std::string_view forms_for(Dependence dependence) {
  switch (dependence) {
    case Dependence::place:
      return R"(a number, an "expression", { array = "name" }, { file = "data.gii" } or )"
             R"({ image = "scan.nii.gz" })";
    case Dependence::time:
      return R"(a number, an "expression" of t or { table = [[0, 50], [20, 0]] })";
    default:
      return R"(a number, an "expression", { array = "name" }, { file = "data.gii" }, )"
             R"({ image = "scan.nii.gz" } or { table = [[0, 50], [20, 0]] })";
  }
}

Expression read_formula(const Setting& setting, const ValueRules& rules, const Context& context) {
  if (setting.node().is<std::int64_t>() || setting.node().is<double>()) {
    return Expression(setting.number());
  }
  if (setting.node().is<Node::List>() && rules.dependence != Dependence::time) {
    setting.fail(fmt::format(
        "expected {}, not a list. From Python, a number for each vertex goes in a NumPy array",
        forms_for(rules.dependence)));
  }
  if (!setting.node().is<std::string>()) {
    setting.expected(forms_for(rules.dependence));
  }
  if (!rules.si_unit.empty()) {
    refuse_unit_in_text(setting, rules.si_unit);
  }
  return read_expression(setting, rules, context);
}

double read_scale(const Setting& table, const ValueRules& rules) {
  const std::optional<Setting> unit = table.find("unit");
  if (unit && rules.si_unit.empty()) {
    unit->fail(
        "this value takes no unit. Temperatures are in temperature_unit, at the top of the file");
  }
  return unit ? read_unit(*unit, rules.si_unit) : 1;
}

/// That of the numbers in a file: the table's `unit`, or else the key's own.
WantedUnit unit_of_numbers(const Setting& table, const ValueRules& rules, const Context& context) {
  if (rules.is_temperature) {
    return field_unit(context.problem.temperature_unit);
  }
  if (const std::optional<Setting> unit = table.find("unit")) {
    return {unit->text(), parse_unit(unit->text()), WantedUnit::Basis::declared};
  }
  return rules.si_unit.empty() ? WantedUnit{"a plain number"}
                               : WantedUnit{std::string(rules.si_unit), parse_unit(rules.si_unit)};
}

/// An `array`, a `file` or an `image`, or what is held in memory.
Value::Source read_field(const Setting& table, const Setting& form, const ValueRules& rules,
                         const Context& context) {
  const std::string& name = form.node().name;
  const Held& held = form.node().held;
  if (name == "image" || shared_in<Image>(held) != nullptr) {
    context.inputs.image_values.push_back({table.key(), read_image_source(form, context), held});
    return SampledField{};
  }
  if (const std::optional<std::string> array = read_held_array(form, table.key(), 1, context)) {
    return ArrayName{*array};
  }
  if (name == "array") {
    return ArrayName{form.text()};
  }
  VertexFile input{table.key(), read_input_path(form, context)};
  input.unit = unit_of_numbers(table, rules, context);
  if (const auto column = table.find("column")) {
    input.column = read_column_choice(*column);
  }
  context.inputs.vertex_files.push_back(std::move(input));
  return VertexValues{};
}

/// The forms that are written in braces.
Value read_braces(const Setting& table, const ValueRules& rules, const Context& context) {
  check_keys(table, {{"value", "array", "file", "image", "table", "column", "interpolation",
                      "period", "of", "unit"}});
  const auto form = find_one_of(table, {"value", "array", "file", "image", "table"});
  if (!form) {
    table.fail(fmt::format("expected {}", forms_for(rules.dependence)));
  }
  const std::string& name = form->node().name;
  if (name != "table") {
    refuse_keys(table, {"interpolation", "period", "of"}, "this key goes with table");
  }
  if (name != "file" && !(name == "table" && form->node().is<std::string>())) {
    refuse_keys(table, {"column"}, "this key goes with file, or with a table that is in a file");
  }
  Value value;
  value.scale = read_scale(table, rules);
  if (name == "value" && !form->node().held) {
    if (!rules.si_unit.empty()) {
      table.required("unit", fmt::format("a unit such as \"{}\"", rules.si_unit));
    }
    value.source = read_formula(*form, rules, context);
    const std::optional<std::string> converted = value.scale != 1 && form->node().is<std::string>()
                                                     ? context.names.first_with_unit(form->text())
                                                     : std::nullopt;
    if (converted) {
      form->fail(fmt::format(
          "'{}' has a unit, and so is in SI already. Give the unit either there or here, not both",
          *converted));
    }
  } else if (rules.dependence == (name == "table" ? Dependence::place : Dependence::time)) {
    form->fail(fmt::format("this value cannot vary {}: expected {}",
                           name == "table" ? "with time or temperature" : "over the surface",
                           forms_for(rules.dependence)));
  } else if (name == "table") {
    value.source = read_table(table, rules, unit_of_numbers(table, rules, context), context);
  } else {
    value.source = read_field(table, *form, rules, context);
  }
  return value;
}

}  // namespace

Value read_value(const Setting& setting, const ValueRules& rules, const Context& context) {
  Value value;
  if (setting.node().is<Node::Table>()) {
    value = read_braces(setting, rules, context);
  } else if (!setting.node().held) {
    value.source = read_formula(setting, rules, context);
  } else if (rules.dependence == Dependence::time) {
    setting.expected(forms_for(rules.dependence));
  } else {
    value.source = read_field(setting, setting, rules, context);
  }
  const auto* formula = std::get_if<Expression>(&value.source);
  if (formula != nullptr && formula->is_constant()) {
    const double number = (*formula)({}) * value.scale;
    setting.resolve_to(number);
    if (!rules.range.holds(number)) {
      setting.expected(rules.range.description);
    }
    value = number;
  }
  if (context.problem.time.steady && value.uses(Variable::time)) {
    setting.fail("this depends on t, but a steady state has no time");
  }
  value.key = setting.key();
  formula = std::get_if<Expression>(&value.source);
  if (formula == nullptr || !formula->reads(Variable::map)) {
    return value;
  }
  if (formula->code().size() > 1) {
    value.maps = context.names.maps();
    return value;
  }
  // A map that stands alone is as good as if it were written here.
  Value map = context.names.maps()[formula->code().front().index];
  map.scale *= value.scale;
  return map;
}

Expression read_expression(const Setting& setting, const ValueRules& rules,
                           const Context& context) {
  using enum Dependence;
  const Dependence dependence = rules.dependence;
  std::vector<Variable> allowed = every_variable();
  std::erase_if(allowed, [&](Variable variable) {
    switch (variable) {
      case Variable::time:
        return dependence == place || dependence == place_and_temperature;
      case Variable::temperature:
        return dependence < place_and_temperature || !context.problem.has_temperature;
      case Variable::control:
        return !rules.reads_controls;
      case Variable::species:
        return !rules.reads_species;
      default:
        return dependence == time;
    }
  });
  return context.names.formula(setting, allowed);
}

Expression read_formula_of_place(const Setting& setting, const Context& context) {
  using enum Variable;
  return context.names.formula(setting, {x, y, z, nx, ny, nz});
}

ColumnChoice read_column_choice(const Setting& setting) {
  ColumnChoice choice = setting.number_or_name();
  if (const auto* index = std::get_if<std::int64_t>(&choice); index != nullptr && *index < 0) {
    setting.expected("a name, or an index from 0");
  }
  return choice;
}

}  // namespace surfheat::config
