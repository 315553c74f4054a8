#include "io/config/tables.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "io/config/curve_file.hpp"
#include "io/config/quantities.hpp"

namespace surfheat::config {
namespace {

Variable read_variable(const Setting& setting, const ValueRules& rules, const Context& context) {
  constexpr std::string_view choices = R"("t" for time or "T" for temperature)";
  const Setting of =
      rules.table_needs_of ? setting.required("of", choices) : setting.with_default("of", "t");
  const std::string text = of.text();
  if (text != "t" && text != "T") {
    of.expected(choices);
  }
  if (text == "T" &&
      (rules.dependence < Dependence::place_and_temperature || !context.problem.has_temperature)) {
    of.fail("this value cannot depend on T");
  }
  if (text == "t" && rules.dependence == Dependence::place_and_temperature) {
    of.fail("this value cannot depend on t");
  }
  return text == "t" ? Variable::time : Variable::temperature;
}

/// What is wrong with the row, or nothing.
std::string fault_of_row(const Table& table, std::size_t row, const Range& range, double scale) {
  const char symbol = table.of == Variable::time ? 't' : 'T';
  const double knot = table.knots[row];
  const double value = table.values[row];
  if (!std::isfinite(knot) || !std::isfinite(value)) {
    return "a number is missing or not finite";
  }
  if (row > 0 && knot < table.knots[row - 1]) {
    return fmt::format("{} falls from {} to {}: sort the rows", symbol, table.knots[row - 1], knot);
  }
  if (row > 1 && knot == table.knots[row - 2]) {
    return fmt::format("{} = {} stands three times; twice makes a jump", symbol, knot);
  }
  if (table.period && (knot < 0 || knot > *table.period)) {
    return fmt::format("t = {} is outside the period, 0 to {}", knot, *table.period);
  }
  return range.holds(value * scale) ? ""
                                    : fmt::format("expected {}, not {}", range.description, value);
}

}  // namespace

Curve read_rows(const Setting& list) {
  Curve curve;
  if (const DataArray* array = array_in(list.node().held)) {
    if (array->components != 2 || array->values.empty()) {
      list.fail("expected an array of two columns and at least one row");
    }
    for (std::size_t i = 0; i < array->values.size(); i += 2) {
      curve.knots.push_back(array->values[i]);
      curve.values.push_back(array->values[i + 1]);
    }
    return curve;
  }
  if (!list.node().is<Node::List>() || list.node().children.empty()) {
    list.expected("rows, as [[0, 50], [20, 0]], or the path of a CSV file");
  }
  for (const Setting& item : list.children()) {
    const bool is_list = item.node().is<Node::List>() || item.node().held;
    const std::vector<Setting> row = is_list ? item.items() : std::vector<Setting>();
    if (row.size() != 2) {
      item.expected("a row of two numbers, as in [[0, 50], [20, 0]]");
    }
    curve.knots.push_back(row.front().number());
    curve.values.push_back(row.back().number());
  }
  return curve;
}

Table read_table(const Setting& setting, const ValueRules& rules, const WantedUnit& unit,
                 const Context& context) {
  Table table{.of = read_variable(setting, rules, context)};
  // In the order of the enumerators.
  constexpr std::array<std::string_view, 2> words{"linear", "step"};
  table.interpolation =
      static_cast<Interpolation>(setting.with_default("interpolation", "linear").one_of(words));
  if (const auto period = setting.find("period")) {
    if (table.of != Variable::time) {
      period->fail("only a table of t repeats");
    }
    table.period = read_positive_quantity(*period, "s");
  }

  const Setting rows = *setting.find("table");
  const bool in_file = rows.node().is<std::string>() && !rows.node().held;
  Curve curve = in_file ? read_curve_file(rows, setting,
                                          {.of = table.of,
                                           .column_key = "column",
                                           .usual_name = setting.node().name,
                                           .unit = unit},
                                          context)
                        : read_rows(rows);
  table.knots = std::move(curve.knots);
  table.values = std::move(curve.values);
  for (std::size_t row = 0; row < table.knots.size(); ++row) {
    const std::string fault = fault_of_row(table, row, rules.range, unit.unit.scale);
    if (!fault.empty() && rows.node().children.empty()) {
      rows.fail(fmt::format("{}, row {} of its numbers: {}",
                            std::get<std::string>(rows.node().content), row + 1, fault));
    } else if (!fault.empty()) {
      rows.children()[row].fail(fault);
    }
  }
  return table;
}

}  // namespace surfheat::config
