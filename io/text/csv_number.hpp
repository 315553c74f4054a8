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

/// A cell such as "40 W", "1,5kW" or "3rd", in two.
struct CsvQuantity {
  std::string_view number;
  std::string_view rest;
};

/// None unless a number is followed by something that starts as a unit might.
std::optional<CsvQuantity> split_quantity(std::string_view cell);

/// None unless it is a unit that surfheat knows. Labels such as "1c" and "2L" have none.
std::optional<CsvQuantity> split_known_quantity(std::string_view cell);

/// Empty, or one of the ways in which R and spreadsheets write a missing value.
bool is_missing_value(std::string_view cell);

/// Such as "#DIV/0!".
bool starts_with_spreadsheet_error(std::string_view text);

/// With either decimal mark.
bool is_number(std::string_view cell);

/// A number or a missing value.
bool is_value(std::string_view cell);

}  // namespace surfheat
