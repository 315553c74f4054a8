#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace surfheat {

struct CsvColumn {
  /// Empty where the file has no header, or the header has no name for it.
  std::string name;
  /// NaN for an empty cell, "NaN", "NA" and "#N/A".
  std::vector<double> values;
  /// The cell under the name, where the header has a second row.
  std::string unit;
  /// What follows each number, as in "40 W", or stands beside it in a column of units. One for each
  /// row, or none at all.
  std::vector<std::string> cell_units;

  /// The name, with any unit after it in brackets.
  std::string heading() const;
};

/// A column that is not among those of numbers.
struct CsvText {
  std::string name;
  /// The last cell that is filled, if any.
  std::string example;
};

struct LabelledCsv {
  std::vector<CsvColumn> columns;
  /// One for each row, in UTF-8, or none at all.
  std::vector<std::string> labels;
  /// Those of text, and those that have only a name.
  std::vector<CsvText> others;
};

/// The columns of numbers of a table as people and spreadsheets save it: with a header or none,
/// under title lines, with empty rows and `#` comments, split by commas, semicolons, tabs or
/// blanks, with decimal points or commas, in UTF-8, UTF-16 or Windows-1252. Columns of text and
/// rows of totals are left out. All columns are equally long. Without `label_names` there is at
/// least one.
///
/// Throws BadInput, with the line, for a cell that is no number, a row that is too long, and
/// whatever can be read in two ways, such as "1,234" between tabs.
///
/// The labels are the column that has the earliest of `label_names`, in any letter case and even if
/// it holds numbers; or else the first column of text. With any `label_names`, "#1" before a row's
/// numbers is its label, and not a comment.
LabelledCsv read_labelled_csv(const std::filesystem::path& file,
                              std::span<const std::string_view> label_names);

/// Quoted as in RFC 4180. What a spreadsheet would take for a formula, such as "=A1" or "-x side",
/// gets an apostrophe before it; a number does not.
std::string csv_cell(const std::string& text);

/// In the fewest digits that read back the same.
std::string csv_cell(double number);

}  // namespace surfheat
