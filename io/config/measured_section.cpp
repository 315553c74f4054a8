#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/words.hpp"
#include "io/config/curve_file.hpp"
#include "io/config/keys.hpp"
#include "io/config/parameters.hpp"
#include "io/config/sections.hpp"
#include "io/config/tables.hpp"

namespace surfheat::config {
namespace {

struct Reading {
  double time = 0;
  double value = 0;
};

/// The rows that have a value, by time.
std::vector<Reading> readings_of(const Curve& curve, const Setting& file) {
  const std::string* path = std::get_if<std::string>(&file.node().content);
  const std::string name = path == nullptr ? "the table" : *path;
  std::vector<Reading> readings;
  for (std::size_t row = 0; row < curve.values.size(); ++row) {
    const Reading reading{curve.knots[row], curve.values[row]};
    if (std::isnan(reading.value)) {
      continue;
    }
    if (!std::isfinite(reading.time) || !std::isfinite(reading.value)) {
      file.fail(fmt::format("{}, row {} of its numbers: a number is missing or not finite", name,
                            row + 1));
    }
    readings.push_back(reading);
  }
  if (readings.empty()) {
    file.fail(fmt::format("{} has no value in that column", name));
  }
  std::ranges::stable_sort(readings, {}, &Reading::time);
  return readings;
}

WantedUnit unit_of_history(const std::string& column, const Problem& problem) {
  const bool is_power = column.starts_with("power:");
  if (!is_power && column != "energy") {
    const bool is_temperature = column.find('.') >= column.find(':') && column != "melt_fraction" &&
                                !column.starts_with("control:");
    return field_unit(is_temperature ? problem.temperature_unit : std::nullopt);
  }
  const std::string name = is_power ? "W" : "J";
  return {name, parse_unit(name),
          problem.material.is_thermal ? WantedUnit::Basis::given : WantedUnit::Basis::unset};
}

/// Its columns become the species of a scope of its own.
void read_measured_model(const Setting& setting, const Context& context, MeasuredCurve& curve) {
  const std::string text = setting.text();
  Scope scope;
  for (const std::string& name : setting.blame([&] { return names_in(text, true); })) {
    const auto known = context.names.scope().names.find(name);
    if (known != context.names.scope().names.end()) {
      if (known->second.uses(Variable::species) || known->second.uses(Variable::control)) {
        setting.fail(fmt::format(
            "'{}' is not one number: a model reads columns of the history, in brackets, such as "
            "[u.mean] or [control:heater]",
            name));
      }
      scope.names.insert(*known);
    } else if (name.starts_with('[') && !scope.names.contains(name)) {
      scope.names.emplace(
          name,
          Expression({{Opcode::variable, Variable::species, 0, count_of(curve.model_columns)}}));
      curve.model_columns.emplace_back(trimmed(std::string_view(name).substr(1, name.size() - 2)));
    }
  }
  if (curve.model_columns.empty()) {
    setting.fail(R"(a model reads a column of the history, in brackets: "scale*[mean:tip]")");
  }
  curve.model =
      setting.blame([&] { return Expression(text, {Variable::time, Variable::species}, &scope); });
}

MeasuredCurve read_measured_curve(const Setting& table, const Context& context) {
  MeasuredCurve measured{.key = table.key()};
  const std::optional<Setting> compared = find_one_of(table, {"column", "model"});
  if (compared && compared->node().name == "model") {
    read_measured_model(*compared, context, measured);
  } else {
    measured.column =
        table.required("column", R"(a column of history.csv, such as "mean:tip"; or a model)")
            .text();
  }
  if (const std::optional<Setting> sigma = table.find("sigma")) {
    measured.sigma = sigma->positive();
  }
  WantedUnit unit = unit_of_history(measured.columns().front(), context.problem);
  if (measured.model && unit.basis == WantedUnit::Basis::given) {
    unit.basis = WantedUnit::Basis::likely;
  }
  const std::optional<Setting> rows = find_one_of(table, {"file", "table"});
  const Setting file =
      rows ? *rows : table.required("file", "the path of a CSV file of times and values");
  const bool in_file = file.node().name == "file" && !file.node().held;
  if (!in_file) {
    refuse_keys(table, {"file_column"}, "this key goes with file");
  }
  const std::vector<Reading> readings = readings_of(
      in_file
          ? read_curve_file(
                file, table,
                {.column_key = "file_column", .usual_name = measured.column, .unit = unit}, context)
          : read_rows(file),
      file);

  const double end = context.problem.time.frame_times.back();
  // The last time may differ from the end by rounding, as 0.1 * 3 does from 0.3.
  const double slack = 1e-12 * end;
  for (const auto& [time, value] : readings) {
    if (time >= 0 && time <= end + slack) {
      measured.times.push_back(std::min(time, end));
      measured.values.push_back(value);
    }
  }
  const std::string spans = fmt::format("they go from {} to {} s, and the run from 0 to {} s",
                                        readings.front().time, readings.back().time, end);
  if (measured.times.empty()) {
    file.fail("none of its times is within the run: " + spans);
  }
  if (const std::size_t skipped = readings.size() - measured.times.size(); skipped > 0) {
    context.notices.warn(file.message(fmt::format("the misfit leaves out {} of its {} times: {}",
                                                  skipped, readings.size(), spans)));
  }
  return measured;
}

}  // namespace

std::vector<MeasuredCurve> read_measured(const Setting& table, const Context& context) {
  if (context.problem.time.steady) {
    table.fail("a steady state has no history to compare a curve with");
  }
  std::vector<MeasuredCurve> curves;
  for (const Setting& each :
       table.node().is<Node::List>() ? table.children() : std::vector{table}) {
    curves.push_back(read_measured_curve(each, context));
  }
  return curves;
}

}  // namespace surfheat::config
