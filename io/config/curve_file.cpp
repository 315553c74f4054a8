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

/// What parts a heading's name from its unit: "time (min)", "t [ms]", "t/s", "time_h".
constexpr std::string_view unit_marks = " ()[]/_,";

bool is_heading_of(Variable variable, std::string_view heading) {
  const std::string_view word = heading.substr(0, heading.find_first_of(unit_marks));
  return variable == Variable::time
             ? word == "t" || lower_case(word) == "time"
             : word == "T" || lower_case(word) == "temperature" || lower_case(word) == "temp";
}

/// 1 unless the heading's last word is a unit of time, and is not its only word.
double seconds_per_unit(std::string_view heading) {
  heading = heading.substr(0, heading.find_last_not_of(unit_marks) + 1);
  const std::size_t mark = heading.find_last_of(unit_marks);
  if (mark == std::string_view::npos) {
    return 1;
  }
  try {
    const Unit unit = parse_unit(heading.substr(mark + 1));
    return unit.dimension == parse_unit("s").dimension ? unit.scale : 1;
  } catch (const InputError&) {
    return 1;
  }
}

/// To `read_csv`, rows such as "20,5" may be one column with decimal commas. A curve has two.
std::vector<CsvColumn> read_columns(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  const CsvCells cells(text, ',');
  std::vector<CsvColumn> pairs(2);
  for (std::size_t row = 0; row < cells.row_count(); ++row) {
    const auto knot = parse_number(cells[row].front());
    const auto value = parse_number(cells[row].back());
    if (cells[row].size() != 2 || !knot || !value) {
      return read_csv(file);
    }
    pairs[0].values.push_back(*knot);
    pairs[1].values.push_back(*value);
  }
  return pairs[0].values.empty() ? read_csv(file) : pairs;
}

std::string_view plural_of(Variable variable) {
  return variable == Variable::time ? "times" : "temperatures";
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
  std::vector<CsvColumn> columns = path.blame([&] { return read_columns(file); });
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
  Curve curve{std::move(columns[knots].values), std::move(columns[values].values)};

  const double seconds = wanted.of == Variable::time ? seconds_per_unit(names[knots]) : 1;
  if (seconds != 1) {
    context.notices.note(path.message(
        fmt::format("the times of the column \"{}\" are converted to seconds", names[knots])));
    for (double& time : curve.knots) {
      time *= seconds;
    }
  }
  return curve;
}

}  // namespace surfheat::config
