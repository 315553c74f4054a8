#include "io/config/curve_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/config/paths.hpp"
#include "io/config/units.hpp"
#include "io/config/values.hpp"
#include "io/text/csv.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"
#include "mesh/words.hpp"

namespace surfheat::config {
namespace {

bool is_heading_of(Variable variable, std::string_view heading) {
  const std::string_view word = heading.substr(0, heading.find_first_of(csv_unit_marks));
  return variable == Variable::time
             ? word == "t" || lower_case(word) == "time"
             : word == "T" || lower_case(word) == "temperature" || lower_case(word) == "temp";
}

/// Empty unless the heading's last word is a unit of time. A lone "min" or "h" is rather a name.
std::optional<double> seconds_per_unit(std::string_view heading) {
  heading = heading.substr(0, heading.find_last_not_of(csv_unit_marks) + 1);
  const std::size_t mark = heading.find_last_of(csv_unit_marks);
  if (mark == std::string_view::npos && heading.size() <= 3) {
    return std::nullopt;
  }
  try {
    const Unit unit = parse_unit(heading.substr(mark + 1));
    return unit.dimension == parse_unit("s").dimension ? std::optional(unit.scale) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<double> times_in_seconds(CsvColumn column, const Setting& path, Notices& notices) {
  const std::string heading = column.heading();
  const std::optional<double> seconds = seconds_per_unit(heading);
  if (!seconds && heading.find_first_of("([") != std::string::npos) {
    notices.warn(path.message(fmt::format(
        "the heading \"{}\" names no known unit of time, so seconds are assumed", heading)));
  }
  if (seconds && *seconds != 1) {
    notices.note(path.message(
        fmt::format("the times of the column \"{}\" are converted to seconds", heading)));
    for (double& time : column.values) {
      time *= *seconds;
    }
  }
  return std::move(column.values);
}

/// To `read_csv`, rows such as "20,5" may be one column with decimal commas. A curve has two.
LabelledCsv read_columns(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  const CsvCells cells(text, ',');
  std::vector<CsvColumn> pairs(2);
  for (std::size_t row = 0; row < cells.row_count(); ++row) {
    const auto knot = parse_number(cells[row].front());
    const auto value = parse_number(cells[row].back());
    if (cells[row].size() != 2 || !knot || !value) {
      return read_labelled_csv(file, {});
    }
    pairs[0].values.push_back(*knot);
    pairs[1].values.push_back(*value);
  }
  return pairs[0].values.empty() ? read_labelled_csv(file, {}) : LabelledCsv{pairs};
}

std::string_view plural_of(Variable variable) {
  return variable == Variable::time ? "times" : "temperatures";
}

/// Where the times are such as "12:30:05", another column must not stand in for them unawares.
void refuse_knots_of_text(const LabelledCsv& csv, Variable of, const Setting& path) {
  const auto is_knots = [&](const std::string& name) { return is_heading_of(of, name); };
  const auto text = std::ranges::find_if(csv.text_names, is_knots);
  const bool has_others = std::ranges::any_of(csv.columns, is_knots, &CsvColumn::name) ||
                          (!csv.columns.empty() && seconds_per_unit(csv.columns[0].heading()));
  if (text != csv.text_names.end() && !has_others) {
    path.fail(fmt::format("the column \"{}\" of {} holds text: write the {} as plain numbers",
                          *text, path.text(), plural_of(of)));
  }
}

std::size_t knot_column(const std::vector<std::string>& names, Variable of, const Setting& path,
                        Notices& notices) {
  const auto found =
      std::ranges::find_if(names, [&](const std::string& name) { return is_heading_of(of, name); });
  if (found != names.end()) {
    return static_cast<std::size_t>(found - names.begin());
  }
  // A first row with a faulty cell must not be lost as a header.
  if (std::ranges::any_of(names, [](auto& name) { return parse_number(name).has_value(); })) {
    path.fail(fmt::format("the first row of {} mixes text and numbers: {}", path.text(),
                          list_columns(names)));
  }
  if (!names.front().empty()) {
    notices.note(path.message(
        fmt::format("the {} are taken from the column \"{}\"", plural_of(of), names.front())));
  }
  return 0;
}

std::size_t value_column(const std::vector<std::string>& names, std::size_t knots,
                         const Setting& path, const Setting& table, const CurveColumns& wanted) {
  if (const auto column = table.find(wanted.column_key)) {
    const ColumnChoice choice = read_column_choice(*column);
    const std::size_t index = column->blame([&] { return find_column(names, choice); });
    if (index == knots) {
      column->fail(fmt::format("this column holds the {}; the columns are {}", plural_of(wanted.of),
                               list_columns(names)));
    }
    return index;
  }
  if (names.size() == 2) {
    return 1 - knots;
  }
  if (wanted.usual_name.empty() || std::ranges::count(names, wanted.usual_name) != 1) {
    path.fail(fmt::format("{} has several columns: pick one with {}, by name or index, from {}",
                          path.text(), wanted.column_key, list_columns(names)));
  }
  return find_column(names, wanted.usual_name);
}

}  // namespace

Curve read_curve_file(const Setting& path, const Setting& table, const CurveColumns& wanted,
                      const Context& context) {
  const std::filesystem::path file = read_input_path(path, context);
  LabelledCsv csv = path.blame([&] { return read_columns(file); });
  refuse_knots_of_text(csv, wanted.of, path);
  std::vector<CsvColumn>& columns = csv.columns;
  if (columns.size() < 2) {
    path.fail(
        fmt::format("{} reads as only one column of numbers: expected the {}, then the values, "
                    "under a header that names both",
                    file.string(), plural_of(wanted.of)));
  }
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &CsvColumn::name);
  const std::size_t knots = knot_column(names, wanted.of, path, context.notices);
  const std::size_t values = value_column(names, knots, path, table, wanted);
  return {wanted.of == Variable::time
              ? times_in_seconds(std::move(columns[knots]), path, context.notices)
              : std::move(columns[knots].values),
          std::move(columns[values].values)};
}

}  // namespace surfheat::config
