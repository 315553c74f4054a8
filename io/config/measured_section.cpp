#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/config/curve_file.hpp"
#include "io/config/keys.hpp"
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
    return field_unit(problem.temperature_unit);
  }
  const std::string name = is_power ? "W" : "J";
  return {name, parse_unit(name),
          problem.material.is_thermal ? WantedUnit::Basis::given : WantedUnit::Basis::unset};
}

}  // namespace

MeasuredCurve read_measured(const Setting& table, const Context& context) {
  if (context.problem.time.steady) {
    table.fail("a steady state has no history to compare a curve with");
  }
  MeasuredCurve measured{
      table.required("column", R"(a column of history.csv, such as "mean:tip")").text()};
  const std::optional<Setting> rows = find_one_of(table, {"file", "table"});
  const Setting file =
      rows ? *rows : table.required("file", "the path of a CSV file of times and values");
  const bool in_file = file.node().name == "file" && !file.node().held;
  if (!in_file) {
    refuse_keys(table, {"file_column"}, "this key goes with file");
  }
  const std::vector<Reading> readings = readings_of(
      in_file ? read_curve_file(file, table,
                                {.column_key = "file_column",
                                 .usual_name = measured.column,
                                 .unit = unit_of_history(measured.column, context.problem)},
                                context)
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

}  // namespace surfheat::config
