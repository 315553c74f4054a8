#include "io/text/csv_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/text/csv_number.hpp"
#include "io/text/encoding.hpp"
#include "io/text/headings.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

using Row = std::span<const std::string_view>;

/// Whether a cell starts with a word that often names a column, and never a unit.
bool is_usual_name(std::string_view cell) {
  constexpr std::string_view names[] = {"time",  "elapsed",      "temperature", "temp",  "power",
                                        "flux",  "conductivity", "x",           "y",     "z",
                                        "label", "name",         "id",          "vertex"};
  const std::string_view word = cell.substr(0, cell.find_first_of(" ()[]/_,"));
  return word == "t" || std::ranges::count(names, lower_case(word)) > 0;
}

/// Single letters and "in" are rather words of a title.
bool is_unit_word(std::string_view cell) {
  return cell.size() > 1 && cell != "in" && find_unit(as_utf8(cell));
}

bool are_units(Row cells) {
  const auto is_unit = [](std::string_view cell) { return find_unit(as_utf8(cell)).has_value(); };
  return std::ranges::any_of(cells, is_unit_word) &&
         std::ranges::all_of(cells, [&](auto cell) { return cell.empty() || is_unit(cell); });
}

}  // namespace

CsvTable::CsvTable(const std::filesystem::path& file, std::string_view text, char delimiter,
                   Names label_names)
    : file_(file), cells_(text, delimiter), label_names_(label_names) {
  cells_.take_off_units();
  for (std::size_t row = first_row_after_titles(); row < cells_.row_count(); ++row) {
    if (!is_comment(row) || may_start_with_label(row)) {
      rows_.push_back(row);
    }
  }
  find_text_columns();
  if (!is_text(0)) {
    std::erase_if(rows_, [&](auto row) { return is_comment(row); });
  }
  rows_.erase(rows_.begin(), std::ranges::find_if(rows_, [&](auto row) { return is_data(row); }));
  std::erase_if(rows_, [&](auto row) { return is_total_row(cells_[row]); });
  if (rows_.empty()) {
    throw BadInput(file_, "holds no rows of numbers");
  }
  for (const std::size_t row : rows_) {
    width_ = std::max(width_, filled_width(row));
  }
}

std::size_t CsvTable::width() const {
  return width_;
}

bool CsvTable::is_even() const {
  return std::ranges::all_of(rows_, [&](auto row) { return cells_[row].size() >= width_; });
}

bool CsvTable::has_header() const {
  if (rows_[0] == 0) {
    return false;
  }
  const std::size_t above = rows_[0] - 1;
  return (filled_width(above) == width_ && !is_comment(above)) ||
         (cells_[above].size() >= width_ && is_units(above));
}

bool CsvTable::has_leading_zero() const {
  return std::ranges::any_of(rows_, [&](std::size_t row) {
    const std::string_view cell = cells_[row][width_ - 1];
    return cell.size() > 1 && cell[0] == '0' && cell[1] != '.';
  });
}

void CsvTable::fail_at_start(const std::string& cause) const {
  fail(rows_[0], cause);
}

std::vector<CsvColumn> CsvTable::columns() const {
  const auto [names, units] = header();
  std::vector<std::size_t> places;
  for (std::size_t column = 0; column < width_; ++column) {
    const auto is_filled = [&](std::size_t row) { return !cell_at(row, column).empty(); };
    if (!is_text(column) && std::ranges::any_of(rows_, is_filled)) {
      places.push_back(column);
    }
  }
  const bool decimal_commas = has_decimal_commas(places);
  std::vector<CsvColumn> columns;
  columns.reserve(places.size());
  for (const std::size_t column : places) {
    const bool has_unit_column =
        column + 1 < width_ && is_unit_column(column + 1, names[column + 1]);
    columns.push_back({names[column], values_of(column, decimal_commas), units[column],
                       cell_units_of(column, has_unit_column)});
  }
  return columns;
}

std::vector<std::string> CsvTable::labels() const {
  std::vector<std::string> labels;
  if (const std::optional<std::size_t> column = label_column()) {
    for (const std::size_t row : rows_) {
      labels.push_back(*column < cells_[row].size() ? text_of_cell(cells_.as_written(row)[*column])
                                                    : "");
    }
  }
  return labels;
}

std::vector<CsvText> CsvTable::others() const {
  std::vector<CsvText> others;
  const Header all = header();
  for (std::size_t column = 0; column < all.names.size(); ++column) {
    const auto last = std::find_if(rows_.rbegin(), rows_.rend(), [&](std::size_t row) {
      return column < cells_[row].size() && !cells_[row][column].empty();
    });
    if (last == rows_.rend() ? !all.names[column].empty() : is_text(column)) {
      others.push_back({all.names[column], last == rows_.rend()
                                               ? ""
                                               : text_of_cell(cells_.as_written(*last)[column])});
    }
  }
  return others;
}

void CsvTable::fail(std::size_t row, const std::string& cause) const {
  throw BadInput(file_, fmt::format("line {}: {}", cells_.line_of(row), cause));
}

std::string_view CsvTable::cell_at(std::size_t row, std::size_t column) const {
  if (column >= cells_[row].size()) {
    fail(row,
         fmt::format("it has {} of the {} cells that other rows have", cells_[row].size(), width_));
  }
  return cells_[row][column];
}

std::size_t CsvTable::filled_width(std::size_t row) const {
  std::size_t size = cells_[row].size();
  while (cells_[row][size - 1].empty()) {
    --size;
  }
  return size;
}

bool CsvTable::is_comment(std::size_t row) const {
  return is_csv_comment(cells_[row][0]);
}

bool CsvTable::has_number(std::size_t row) const {
  return std::ranges::any_of(cells_[row], is_number);
}

bool CsvTable::may_start_with_label(std::size_t row) const {
  constexpr int coordinates = 3;
  const Row cells = cells_[row];
  return !label_names_.empty() && is_numbered_label(cells[0]) &&
         std::ranges::count_if(cells, is_number) >= coordinates;
}

std::size_t CsvTable::first_row_after_titles() const {
  constexpr std::size_t most_titles = 100;
  std::size_t first = 0;
  std::size_t widest = 0;
  for (std::size_t row = 0; row + 1 < std::min(cells_.row_count(), most_titles); ++row) {
    if (is_comment(row)) {
      continue;
    }
    const std::size_t width = filled_width(row);
    if (width > 1 && std::ranges::all_of(cells_[row], is_value)) {
      break;
    }
    if (width > widest && !has_number(row) && filled_width(row + 1) >= width) {
      first = row;
    }
    widest = std::max(widest, width);
  }
  return first;
}

void CsvTable::find_text_columns() {
  const std::span from_first_number(
      std::ranges::find_if(rows_, [&](auto row) { return has_number(row); }), rows_.end());
  std::vector<std::size_t> judged;
  std::ranges::copy_if(from_first_number, std::back_inserter(judged),
                       [&](auto row) { return !is_total_row(cells_[row]); });
  for (const std::size_t row : std::span(judged).subspan(judged.size() / 2)) {
    text_lead_.resize(std::max(text_lead_.size(), cells_[row].size()));
    for (std::size_t column = 0; column < cells_[row].size(); ++column) {
      if (const std::string_view cell = cells_[row][column]; !is_missing_value(cell)) {
        text_lead_[column] += is_number(cell) ? -1 : 1;
      }
    }
  }
  if (!from_first_number.empty() && from_first_number.front() > 0) {
    const Row header = cells_[from_first_number.front() - 1];
    for (std::size_t column = 0; header.size() == text_lead_.size() && column < header.size();
         ++column) {
      if (std::ranges::count(label_names_, lower_case(to_name(header[column]))) > 0) {
        text_lead_[column] = 1;
      }
    }
  }
}

bool CsvTable::is_text(std::size_t column) const {
  return column < text_lead_.size() && text_lead_[column] > 0;
}

std::optional<std::size_t> CsvTable::label_column() const {
  const std::vector<std::string> names = header().names;
  for (const std::string_view wanted : label_names_) {
    if (const auto found = std::ranges::find(names, wanted, lower_case);
        found < names.begin() + static_cast<std::ptrdiff_t>(width_)) {
      return found - names.begin();
    }
  }
  for (std::size_t column = 0; column < width_; ++column) {
    if (is_text(column)) {
      return column;
    }
  }
  return std::nullopt;
}

bool CsvTable::is_data(std::size_t row) const {
  bool has_value = false;
  for (std::size_t column = 0; column < cells_[row].size(); ++column) {
    if (const std::string_view cell = cells_[row][column]; !is_text(column) && !cell.empty()) {
      if (!is_value(cell) && !starts_with_spreadsheet_error(cell)) {
        return false;
      }
      has_value = true;
    }
  }
  return has_value;
}

CsvTable::Header CsvTable::header() const {
  Header found{std::vector<std::string>(width_), std::vector<std::string>(width_)};
  for (std::size_t row = rows_[0]; row-- > 0;) {
    // A lone "#" starts a comment, unless it heads a column of row numbers.
    const bool has_mark = cells_[row][0] == "#" &&
                          (cells_.delimiter() == blank_delimiter || filled_width(row) != width_);
    Row cells = cells_.as_written(row).subspan(has_mark ? 1 : 0);
    if (!is_comment(row)) {
      require_header_or_title(row);
    }
    if (cells.size() < width_ && row + 1 == rows_[0] && are_units(cells)) {
      std::ranges::transform(cells, found.units.begin(), to_name);
    }
    if (cells.size() >= width_) {
      if (row > 0 && cells_[row - 1].size() == width_ && are_units(cells_[row - 1]) &&
          !are_units(cells)) {
        std::ranges::transform(cells_[row - 1], found.units.begin(), to_name);
      } else if (is_units(row)) {
        std::ranges::transform(cells.first(width_), found.units.begin(), to_name);
        cells = cells_.as_written(row - 1);
      }
      if (cells.size() > width_ && cells_.delimiter() == blank_delimiter && width_ > 1 &&
          std::ranges::any_of(cells, is_unit_word)) {
        fail(row, fmt::format("it has {} words for {} columns, and so it is not clear which has "
                              "which unit; write a heading as time (min)",
                              cells.size(), width_));
      }
      found.names.resize(cells.size());
      std::ranges::transform(cells, found.names.begin(), to_name);
      break;
    }
  }
  return found;
}

bool CsvTable::is_units(std::size_t row) const {
  if (row == 0 || filled_width(row - 1) != width_ || is_comment(row - 1)) {
    return false;
  }
  const std::string_view first = cells_[row][0];
  return first == "-" || first.starts_with('[') || first.starts_with('(') ||
         (width_ > 1 && !has_number(row - 1) && std::ranges::none_of(cells_[row], is_usual_name));
}

std::string CsvTable::to_name(std::string_view cell) {
  return text_of_cell(trimmed(cell.substr(cell.starts_with('#') ? 1 : 0)));
}

void CsvTable::require_header_or_title(std::size_t row) const {
  const Row cells = cells_[row];
  const auto text = std::ranges::find_if(cells, [&](const std::string_view& cell) {
    return !is_value(cell) && !is_text(&cell - cells.data());
  });
  if (row > 0 && cells_[row - 1].size() == width_ && cells.size() == width_ &&
      text != cells.end() && std::ranges::any_of(cells, is_number)) {
    fail(row, "expected a number, but found " + excerpt(*text));
  }
  if (row + 1 == rows_[0] && filled_width(row) > 1 && cells.size() < width_) {
    fail(row, fmt::format("it names {} columns, but the rows have {}; if their numbers have "
                          "decimal commas, save the table with semicolons",
                          cells.size(), width_));
  }
}

bool CsvTable::has_decimal_commas(std::span<const std::size_t> columns) const {
  std::optional<std::pair<std::size_t, std::string_view>> doubtful;
  for (const std::size_t row : rows_) {
    for (const std::size_t column : columns) {
      const std::string_view cell = cell_at(row, column);
      const CsvNumber number(cell);
      if (number.with_point.has_value() != number.with_comma.has_value()) {
        return number.with_comma.has_value();
      }
      if (!doubtful && number.is_number() && cell.find(',') != std::string_view::npos) {
        doubtful = {row, cell};
      }
    }
  }
  // Spreadsheets write semicolons where commas are decimal marks.
  if (doubtful && !(width_ > 1 && cells_.delimiter() == ';')) {
    fail(doubtful->first, fmt::format("the comma in {} may be a decimal mark or group thousands; "
                                      "save the table with decimal points and no grouping",
                                      excerpt(doubtful->second)));
  }
  return doubtful.has_value();
}

bool CsvTable::is_unit_column(std::size_t column, const std::string& name) const {
  const auto holds_unit = [&](std::size_t row) {
    return column < cells_[row].size() && find_unit(as_utf8(cells_[row][column]));
  };
  return is_text(column) &&
         (name.empty() ? std::ranges::all_of(rows_, holds_unit) : names_units(name));
}

std::vector<std::string> CsvTable::cell_units_of(std::size_t column, bool has_unit_column) const {
  std::vector<std::string> units;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const Row cells = cells_.as_written(rows_[i]);
    std::string_view unit = trimmed(cells[column].substr(cells_[rows_[i]][column].size()));
    if (unit.empty() && has_unit_column && column + 1 < cells.size()) {
      unit = cells[column + 1];
    }
    if (!unit.empty()) {
      units.resize(rows_.size());
      units[i] = text_of_cell(unit);
    }
  }
  return units;
}

std::vector<double> CsvTable::values_of(std::size_t column, bool decimal_commas) const {
  std::vector<double> values;
  values.reserve(rows_.size());
  for (const std::size_t row : rows_) {
    const std::string_view cell = cell_at(row, column);
    std::optional<double> value = decimal_commas ? std::nullopt : parse_number(cell);
    if (!value) {
      value = decimal_commas ? CsvNumber(cell).with_comma : CsvNumber(cell).with_point;
    }
    if (!value && !is_missing_value(cell)) {
      fail(row, is_number(cell) ? excerpt(cell) + " has another decimal mark than earlier numbers"
                                : "expected a number, but found " + excerpt(cell));
    }
    values.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  return values;
}

}  // namespace surfheat
