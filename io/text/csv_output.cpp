#include "io/text/csv_output.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/text/numbers.hpp"
#include "mesh/words.hpp"

namespace surfheat {

std::string csv_cell(const std::string& text) {
  constexpr std::string_view formula_starts = "=+-@";
  const std::string_view words = trimmed(text);
  if (words.find_first_of(formula_starts) == 0 && !parse_number(words)) {
    return csv_cell('\'' + text);
  }
  // Spreadsheets split at semicolons and tabs too.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
    return text;
  }
  std::string cell = "\"";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell + '"';
}

std::string csv_cell(double number) {
  // A NaN's sign means nothing, and not every reader takes "-nan".
  return std::isnan(number) ? "nan" : fmt::to_string(number);
}

}  // namespace surfheat
