#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "io/config/keys.hpp"
#include "io/config/overrides.hpp"
#include "io/config/sweep_axis.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/csv_number.hpp"
#include "io/text/encoding.hpp"
#include "mesh/words.hpp"

namespace surfheat::config {
namespace {

using Row = std::span<const std::string_view>;

bool is_name_column(std::string_view cell) {
  return lower_case(cell) == "name";
}

bool is_heading(std::string_view cell) {
  return is_name_column(cell) || is_top_key(cell.substr(0, cell.find('.')));
}

struct Header {
  char delimiter = ',';
  std::size_t row = 0;
};

/// The first of the top rows with the most keys in it, under any delimiter. What is above is
/// titles.
Header find_header(std::string_view text) {
  constexpr std::size_t max_titles = 20;
  Header best;
  std::ptrdiff_t most = 0;
  for (const char delimiter : {',', ';', '\t'}) {
    const CsvCells cells(text, delimiter);
    for (std::size_t row = 0; row < std::min(cells.row_count(), max_titles); ++row) {
      const std::ptrdiff_t count = std::ranges::count_if(cells[row], is_heading);
      const auto is_unsplit = [](std::string_view cell) {
        return cell.find_first_of(",;\t") != std::string_view::npos;
      };
      // A row that another delimiter should split counts for less than it would then.
      const std::ptrdiff_t score =
          2 * count - (std::ranges::any_of(cells[row], is_unsplit) ? 1 : 0);
      if (score > most && !is_csv_comment(cells[row][0])) {
        best = {delimiter, row};
        most = score;
      }
    }
  }
  return best;
}

void set_folder(Node& value, const std::string& folder) {
  value.folder = folder;
  for (Node& child : value.children) {
    set_folder(child, folder);
  }
}

class CaseTable {
 public:
  CaseTable(const std::filesystem::path& file, Notices& notices)
      : file_(file),
        text_(read_text(file)),
        header_(find_header(text_)),
        cells_(text_, header_.delimiter) {
    for (std::size_t row = header_.row + 1; row < cells_.row_count(); ++row) {
      if (!is_csv_comment(cells_[row][0])) {
        rows_.push_back(row);
        has_decimal_commas_ = has_decimal_commas_ || std::ranges::any_of(cells_[row], needs_comma);
      } else if (cells_[row].size() >= std::max<std::size_t>(cells_[header_.row].size(), 2)) {
        notices.warn(fmt::format("{}: {} starts with #, so its row is a comment, and no case",
                                 place_of(row), excerpt(cells_[row][0])));
      }
    }
    if (rows_.empty()) {
      throw InputError(file, "has no case: expected a row of keys, and then a row for each case");
    }
  }

  Axis axis() const {
    Axis axis;
    const Row headings = cells_[header_.row];
    if (std::ranges::count_if(headings, is_name_column) > 1) {
      fail(header_.row, "there are two columns called name");
    }
    for (const std::string_view heading : headings) {
      if (heading.empty() || is_name_column(heading)) {
        continue;
      }
      // A dotted key that is misspelt gets a suggestion later.
      if (!is_heading(heading) && heading.find('.') == std::string_view::npos) {
        fail(header_.row, fmt::format("unknown key {}: each column is headed name, or a whole key "
                                      "such as geometry.file or material.conductivity",
                                      excerpt(heading)));
      }
      axis.keys.push_back({text_of_cell(heading), place_of(header_.row)});
    }
    std::map<std::string, std::size_t> row_of_name;
    for (const std::size_t row : rows_) {
      Choice choice = choice_of(row);
      if (choice.name.empty()) {
        choice.name = fmt::format("case_{:03}", axis.choices.size() + 1);
      }
      if (const auto [first, is_new] = row_of_name.emplace(choice.name, row); !is_new) {
        fail(row, fmt::format("the name \"{}\" is also on line {}: give each case its own",
                              choice.name, cells_.line_of(first->second)));
      }
      axis.choices.push_back(std::move(choice));
    }
    return axis;
  }

 private:
  static bool needs_comma(std::string_view cell) {
    const CsvNumber number(cell);
    return number.with_comma && !number.with_point && cell.find(',') != std::string_view::npos;
  }

  std::string place_of(std::size_t row) const {
    return fmt::format("{}:{}", file_.string(), cells_.line_of(row));
  }

  [[noreturn]] void fail(std::size_t row, const std::string& cause) const {
    throw InputError(fmt::format("{}: {}", place_of(row), cause));
  }

  Choice choice_of(std::size_t row) const {
    const Row headings = cells_[header_.row];
    const Row cells = cells_[row];
    Choice choice;
    for (std::size_t column = 0; column < std::max(headings.size(), cells.size()); ++column) {
      if (column >= headings.size() || headings[column].empty()) {
        // pandas and R number the rows in a first column without a heading.
        const bool is_row_number = column == 0 && parse_whole_text<unsigned>(cells[0]);
        if (column < cells.size() && !cells[column].empty() && !is_row_number) {
          fail(row, fmt::format("{} is in column {}, which has no key above it. A value with a "
                                "comma in it needs \"quotes\"",
                                excerpt(cells[column]), column + 1));
        }
      } else if (column >= cells.size()) {
        fail(row, fmt::format("the row ends before the column {}", excerpt(headings[column])));
      } else if (is_name_column(headings[column])) {
        choice.name = text_of_cell(cells[column]);
      } else {
        choice.values.push_back(value_of(row, cells[column]));
      }
    }
    return choice;
  }

  std::optional<Node> value_of(std::size_t row, std::string_view cell) const {
    if (cell.empty()) {
      return std::nullopt;
    }
    const std::string text = with_decimal_point(row, cell);
    try {
      Node value = parse_value(text, {place_of(row)});
      set_folder(value, file_.parent_path().string());
      return value;
    } catch (const InputError&) {
      // Its own advice is for a shell.
      fail(row,
           fmt::format("{} starts as a TOML list, table or quoted text, but is not a valid one",
                       excerpt(cell)));
    }
  }

  /// The cell's text, but "0.5" for "0,5".
  std::string with_decimal_point(std::size_t row, std::string_view cell) const {
    const CsvNumber number(cell);
    const bool has_comma = cell.find(',') != std::string_view::npos;
    if (number.with_point && number.with_comma && number.with_point != number.with_comma &&
        has_comma != has_decimal_commas_ && !(has_comma && header_.delimiter == ';')) {
      fail(row, fmt::format("the mark in {} may be a decimal mark or group thousands; save the "
                            "table with decimal points and no grouping",
                            excerpt(cell)));
    }
    return has_comma && number.with_comma ? fmt::to_string(*number.with_comma) : text_of_cell(cell);
  }

  std::filesystem::path file_;
  std::string text_;
  Header header_;
  CsvCells cells_;
  /// Those of cases.
  std::vector<std::size_t> rows_;
  bool has_decimal_commas_ = false;
};

}  // namespace

Axis table_axis(const std::filesystem::path& file, Notices& notices) {
  return CaseTable(file, notices).axis();
}

}  // namespace surfheat::config
