#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "core/words.hpp"
#include "io/config/curve_file.hpp"
#include "io/config/keys.hpp"
#include "io/config/overrides.hpp"
#include "io/config/sections.hpp"
#include "io/config/sweep_axis.hpp"
#include "io/config/toml.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/csv_number.hpp"
#include "io/text/encoding.hpp"
#include "io/text/headings.hpp"
#include "io/text/numbers.hpp"

namespace surfheat::config {
namespace {

using Row = std::span<const std::string_view>;

bool is_name_column(std::string_view cell) {
  return lower_case(cell) == "name";
}

/// "material.thickness (mm)" in two. A key has no other way to give its unit.
Heading key_and_unit(std::string_view cell) {
  const std::string text = text_of_cell(cell);
  const std::size_t open = text.find_first_of("([", text.rfind('"') + 1);
  if (open == std::string::npos || !(text.ends_with(')') || text.ends_with(']')) ||
      (text.find(").", open) != std::string::npos)) {
    return {text};
  }
  const std::string_view unit =
      trimmed(std::string_view(text).substr(open + 1, text.size() - open - 2));
  return {std::string(trimmed(text.substr(0, open))), unit == "-" ? "" : std::string(unit)};
}

bool is_heading(std::string_view cell) {
  return is_name_column(cell) || is_top_key(lower_case(cell.substr(0, cell.find('.'))));
}

bool is_remarks(std::string_view heading) {
  constexpr std::string_view words[] = {"remark", "note", "comment", "description"};
  const auto is_word = [&](const std::string& word) {
    return std::ranges::count(words, word.ends_with('s') ? word.substr(0, word.size() - 1) : word) >
           0;
  };
  return heading.starts_with('#') ||
         (!is_heading(heading) && std::ranges::any_of(words_of(heading), is_word));
}

enum class KeyKind { other, quantity, temperature, share };

KeyKind kind_of_key(std::string_view key) {
  constexpr std::string_view quantities[] = {
      "diffusivity", "conductivity", "density", "specific_heat", "thickness",   "along", "across",
      "flux",        "power",        "h",       "rate",          "conductance", "total", "end",
      "step",        "max_step",     "period"};
  const std::string_view last = key.substr(key.rfind('.') + 1);
  if (last == "temperature" || last == "ambient") {
    return KeyKind::temperature;
  }
  if (last == "emissivity") {
    return KeyKind::share;
  }
  return std::ranges::count(quantities, last) > 0 ? KeyKind::quantity : KeyKind::other;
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
      if (score > most && (!is_csv_comment(cells[row][0]) || cells[row][0] == "#")) {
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
  CaseTable(const std::filesystem::path& file, Node& root, Notices& notices)
      : file_(file),
        root_(root),
        text_(read_text(file)),
        header_(find_header(text_)),
        cells_(text_, header_.delimiter) {
    if (header_.row + 1 < cells_.row_count()) {
      read_headings();
    }
    for (std::size_t row = header_.row + 1; row < cells_.row_count(); ++row) {
      if (row == header_.row + 1 && is_units(row)) {
        read_units(row);
      } else if (is_case(row, notices)) {
        rows_.push_back(row);
        has_decimal_commas_ = has_decimal_commas_ || std::ranges::any_of(cells_[row], needs_comma);
      }
    }
    if (rows_.empty()) {
      throw BadInput(file, "has no case: expected a row of keys, and then a row for each case");
    }
  }

  Axis axis() const {
    Axis axis;
    for (const Column& column : columns_) {
      if (!column.key.empty()) {
        axis.keys.push_back({column.key, place_of(header_.row)});
      }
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
  struct Column {
    /// Empty for names and remarks.
    std::string key;
    std::string unit;
    KeyKind kind = KeyKind::other;
  };

  void read_headings() {
    const Row headings = cells_[header_.row];
    if (std::ranges::count_if(headings, is_name_column) > 1) {
      fail(header_.row, "there are two columns called name");
    }
    for (const std::string_view heading : headings) {
      if (heading.empty() || is_name_column(heading) || is_remarks(heading)) {
        columns_.emplace_back();
        continue;
      }
      // A dotted key that is misspelt gets a suggestion later.
      if (!is_heading(heading) && heading.find('.') == std::string_view::npos) {
        fail(header_.row,
             fmt::format("unknown key {}: each column is headed name, remarks, or a whole key "
                         "such as geometry.file or material.conductivity. A # before a heading "
                         "leaves its column out",
                         excerpt(heading)));
      }
      const Heading parts = key_and_unit(heading);
      const std::string key = in_own_letter_case(root_, parts.name);
      columns_.push_back({key, parts.unit, kind_of_key(key)});
    }
  }

  /// Whether the row has a unit or a dash for some key, and no value for any.
  bool is_units(std::size_t row) const {
    const Row cells = cells_[row];
    bool has_unit = false;
    for (std::size_t i = 0; i < std::min(cells.size(), columns_.size()); ++i) {
      if (!columns_[i].key.empty() && !cells[i].empty()) {
        const std::string unit = unit_in(cells[i]);
        const bool is_text = columns_[i].kind == KeyKind::other && unit == cells[i];
        if (!unit.empty() && (is_text || !find_unit(unit))) {
          return false;
        }
        has_unit = true;
      }
    }
    return has_unit;
  }

  static std::string unit_in(std::string_view cell) {
    const Heading parts = key_and_unit(cell);
    return parts.name.empty() || parts.name == "-" ? parts.unit : text_of_cell(cell);
  }

  void read_units(std::size_t row) {
    for (std::size_t i = 0; i < std::min(cells_[row].size(), columns_.size()); ++i) {
      if (const std::string unit = unit_in(cells_[row][i]);
          !unit.empty() && !columns_[i].key.empty()) {
        if (!columns_[i].unit.empty() && columns_[i].unit != unit) {
          fail(row, fmt::format("the column {} has two units", excerpt(cells_[header_.row][i])));
        }
        columns_[i].unit = unit;
      }
    }
  }

  bool is_case(std::size_t row, Notices& notices) const {
    const Row headings = cells_[header_.row];
    const Row cells = cells_[row];
    const auto is_full = cells.size() >= std::max<std::size_t>(headings.size(), 2);
    const bool is_numbered = is_numbered_label(cells[0].substr(0, 2)) && cells.size() > 1 &&
                             (is_name_column(headings[0]) || is_remarks(headings[0]));
    if (is_csv_comment(cells[0]) && !is_numbered) {
      if (is_full) {
        notices.warn(fmt::format("{}: {} starts with #, so its row is a comment, and no case",
                                 place_of(row), excerpt(cells[0])));
      }
      return false;
    }
    const auto named =
        static_cast<std::size_t>(std::ranges::find_if(headings, is_name_column) - headings.begin());
    const bool has_name = named < std::min(headings.size(), cells.size()) && !cells[named].empty();
    if (has_name ? is_total_label(cells[named]) : is_total_row(cells)) {
      notices.note(fmt::format("{}: this row is a total, and no case", place_of(row)));
      return false;
    }
    // Such as "Note: all at 20 C", alone in its row.
    const auto is_remark = [&](const std::string_view& cell) {
      const auto i = static_cast<std::size_t>(&cell - cells.data());
      return cell.empty() || (i < headings.size() && is_remarks(headings[i])) ||
             (i == 0 && cell.find(':') != std::string_view::npos &&
              is_remarks(cell.substr(0, cell.find(':'))));
    };
    return !std::ranges::all_of(cells, is_remark);
  }

  static bool needs_comma(std::string_view cell) {
    cell = split_known_quantity(cell).value_or(CsvQuantity{cell}).number;
    const CsvNumber number(cell);
    return number.with_comma && !number.with_point && cell.find(',') != std::string_view::npos;
  }

  std::string place_of(std::size_t row) const {
    return fmt::format("{}:{}", file_.string(), cells_.line_of(row));
  }

  [[noreturn]] void fail(std::size_t row, const std::string& cause) const {
    throw BadInput(fmt::format("{}: {}", place_of(row), cause));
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
      } else if (is_remarks(headings[column])) {
        continue;
      } else if (column >= cells.size()) {
        fail(row, fmt::format("the row ends before the column {}", excerpt(headings[column])));
      } else if (is_name_column(headings[column])) {
        choice.name = text_of_cell(cells[column]);
      } else {
        choice.values.push_back(value_of(row, column));
      }
    }
    return choice;
  }

  std::optional<Node> value_of(std::size_t row, std::size_t place) const {
    const std::string_view cell = cells_[row][place];
    const Column& column = columns_[place];
    if (cell.empty()) {
      return std::nullopt;
    }
    const auto quantity = column.kind == KeyKind::other ? std::nullopt : split_known_quantity(cell);
    const std::string unit = quantity ? text_of_cell(quantity->rest) : column.unit;
    Node value = plain_value_of(row, quantity ? quantity->number : cell);
    if (unit.empty()) {
      return value;
    }
    try {
      const std::string shown = value_text(value) + ' ' + unit;
      value = with_unit(std::move(value), unit, column.kind);
      value.as_typed = shown;
      return value;
    } catch (const BadInput& error) {
      fail(row,
           fmt::format("the column {}: {}", excerpt(cells_[header_.row][place]), error.what()));
    }
  }

  /// The config checks the dimension of a quantity, as it does of any other.
  Node with_unit(Node value, const std::string& name, KeyKind kind) const {
    const Unit unit = parse_unit(name);
    if (kind == KeyKind::other) {
      throw BadInput(
          "this key takes no unit. Places and lengths on the surface are in the geometry's");
    }
    if (kind == KeyKind::quantity) {
      Node table{.place = value.place};
      value.name = "value";
      table.children = {std::move(value), {.content = name, .name = "unit", .place = table.place}};
      return table;
    }
    const Unit wanted = kind == KeyKind::share ? Unit{} : temperature_unit();
    if (unit.dimension != wanted.dimension) {
      throw BadInput(fmt::format("{} is no unit for this key", name));
    }
    if (!unit.is_same_as(wanted)) {
      const std::optional<double> number = parse_number(value_text(value));
      if (!number) {
        throw BadInput(fmt::format("only a number can be converted from {}", name));
      }
      value.content = unit.convert(*number, wanted);
    }
    return value;
  }

  Unit temperature_unit() const {
    const std::optional<Setting> setting = Setting(root_).find("temperature_unit");
    if (!setting || std::ranges::count(columns_, "temperature_unit", &Column::key) > 0) {
      throw BadInput(
          R"(to convert it, the config needs one temperature_unit for all cases, "C" or "K")");
    }
    return field_unit(read_temperature_unit(*setting)).unit;
  }

  Node plain_value_of(std::size_t row, std::string_view cell) const {
    const std::string text = with_decimal_point(row, cell);
    try {
      Node value = parse_value(text, {place_of(row)});
      set_folder(value, file_.parent_path().string());
      return value;
    } catch (const BadInput&) {
      if (line_nested_too_deeply(text)) {
        fail(row, fmt::format("{} is {}", excerpt(cell), nesting_limit()));
      }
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
    // "1,200.5" has only the reading with a point.
    const std::optional<double> value = number.with_comma ? number.with_comma : number.with_point;
    return has_comma && value ? fmt::to_string(*value) : text_of_cell(cell);
  }

  std::filesystem::path file_;
  Node& root_;
  std::string text_;
  Header header_;
  CsvCells cells_;
  /// One for each heading.
  std::vector<Column> columns_;
  /// Those of cases.
  std::vector<std::size_t> rows_;
  bool has_decimal_commas_ = false;
};

}  // namespace

Axis table_axis(const std::filesystem::path& file, Node& root, Notices& notices) {
  return CaseTable(file, root, notices).axis();
}

}  // namespace surfheat::config
