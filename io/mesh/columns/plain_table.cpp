#include "io/mesh/columns/plain_table.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/parallel.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/csv_number.hpp"
#include "io/text/headings.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

using Cells = std::vector<std::string_view>;

/// But for the blank ones.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.find_first_not_of(" \r") != std::string_view::npos) {
      lines.push_back(line);
    }
  }
  return lines;
}

/// None if it is several lines after all.
Cells cells_of(std::string_view line, char delimiter) {
  const CsvCells cells(line, delimiter);
  if (cells.row_count() == 0) {
    return Cells(std::ranges::count(line, delimiter) + 1);
  }
  return cells.row_count() == 1 ? Cells(cells[0].begin(), cells[0].end()) : Cells();
}

/// The first that makes several cells of the line.
char delimiter_of(std::string_view line) {
  for (const char delimiter : {'\t', ';'}) {
    if (cells_of(line, delimiter).size() > 1) {
      return delimiter;
    }
  }
  return ',';
}

bool is_digits(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Workbench names its maps "#1", "#2" and so on.
bool is_comment(std::string_view first_cell) {
  return is_csv_comment(first_cell) && !is_digits(first_cell.substr(1));
}

bool has_words(const Cells& cells) {
  return !std::ranges::all_of(cells, is_value);
}

/// pandas numbers unnamed columns, and subjects have numbers too. But data with a row too many must
/// not pass, so the names have to differ from each other, and in their kind from the last row.
bool is_header_of_numbers(const Cells& names, const Cells& last_row) {
  const bool has_index = names[0].empty();
  return names.size() > 1 &&
         std::all_of(names.begin() + (has_index ? 1 : 0), names.end(), is_digits) &&
         std::set(names.begin(), names.end()).size() == names.size() &&
         (has_index || !std::ranges::all_of(last_row, is_digits));
}

/// What the cells of a column have been, as bits.
enum CellKinds : unsigned { numbers = 1, words = 2, missing = 4, irregular = 8 };

/// Sets `value` if the cell is a number.
unsigned read_cell(std::string_view cell, double& value) {
  if (cell.size() > 1 && cell[0] == '0' && is_digits(cell)) {
    return irregular;  // What follows a decimal comma, as in "1,05".
  }
  if (const std::optional<double> number = parse_number(cell)) {
    value = *number;
    return numbers;
  }
  if (is_missing_value(cell)) {
    return cell.empty() ? 0U : missing;
  }
  return is_number(cell) || cell.starts_with('#') ? irregular : words;
}

/// Fills `columns`, and returns the kinds of cells in each.
std::vector<unsigned> read_rows(std::span<const std::string_view> lines, char delimiter,
                                std::vector<CsvColumn>& columns) {
  constexpr std::size_t chunk_rows = 256;
  std::vector<unsigned> kinds(columns.size());
  std::vector chunk_kinds(chunk_count(lines.size(), chunk_rows), kinds);
  const auto read_row = [&](std::size_t row) {
    const Cells cells = cells_of(lines[row], delimiter);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      chunk_kinds[row / chunk_rows][i] |=
          cells.size() == columns.size() ? read_cell(cells[i], columns[i].values[row]) : irregular;
    }
  };
  parallel_for(lines.size(), read_row, chunk_rows);
  for (const std::vector<unsigned>& chunk : chunk_kinds) {
    std::ranges::transform(kinds, chunk, kinds.begin(), std::bit_or{});
  }
  return kinds;
}

}  // namespace

std::optional<NumberTable> parse_plain_table(std::string_view text, std::size_t rows) {
  const std::vector<std::string_view> lines = lines_of(text);
  if (rows == 0 || lines.size() < rows || lines.size() > rows + 1) {
    return std::nullopt;
  }
  const char delimiter = delimiter_of(lines[0]);
  const Cells first = cells_of(lines[0], delimiter);
  // Each cell takes a byte at least, which bounds what is allocated.
  if (first.empty() || is_comment(first[0]) || first.size() * rows > text.size()) {
    return std::nullopt;
  }
  const Cells last = cells_of(lines.back(), delimiter);
  const auto is_quantity = [](std::string_view cell) {
    return split_known_quantity(cell).has_value();
  };
  if (is_total_row(last) || std::ranges::any_of(last, is_quantity) ||
      std::ranges::any_of(first, names_units)) {
    return std::nullopt;
  }
  const bool has_header = lines.size() > rows;
  // Without names, "1,5" may be one number.
  if (has_header ? !has_words(first) && !is_header_of_numbers(first, last)
                 : has_words(first) || (first.size() > 1 && guess_delimiter(text) != delimiter)) {
    return std::nullopt;
  }

  std::vector<CsvColumn> columns(first.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].name = has_header ? text_of_cell(first[i]) : "";
    columns[i].values.assign(rows, std::nan(""));
  }
  const std::vector<unsigned> kinds = read_rows(std::span(lines).last(rows), delimiter, columns);
  NumberTable table;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool is_text = (kinds[i] & words) != 0;
    if ((kinds[i] & irregular) != 0 || (is_text && (kinds[i] & numbers) != 0)) {
      return std::nullopt;
    }
    // Some writers end each line with a delimiter.
    const bool is_padding =
        kinds[i] == 0 && columns[i].name.empty() && (has_header || i + 1 == columns.size());
    if (is_text) {
      table.left_out = "its columns of text";
    } else if (!is_padding) {
      table.columns.push_back(std::move(columns[i]));
    }
  }
  return table.columns.empty() ? std::nullopt : std::optional(std::move(table));
}

}  // namespace surfheat
