#pragma once

#include <optional>
#include <string_view>

namespace surfheat {

/// What a cell means with either decimal mark. The other mark, blanks and apostrophes may then
/// group thousands: "1,5" has only the second reading, "1,234.5" only the first, "1,234" both.
struct CsvNumber {
  std::optional<double> with_point;
  std::optional<double> with_comma;

  explicit CsvNumber(std::string_view cell);

  bool is_number() const { return with_point || with_comma; }
};

/// Empty, or one of the ways in which R and spreadsheets write a missing value.
bool is_missing_value(std::string_view cell);

/// Such as "#DIV/0!".
bool starts_with_spreadsheet_error(std::string_view text);

/// With either decimal mark.
bool is_number(std::string_view cell);

/// A number or a missing value.
bool is_value(std::string_view cell);

}  // namespace surfheat
