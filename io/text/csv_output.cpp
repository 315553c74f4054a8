#include "io/text/csv_output.hpp"

#include <fmt/format.h>

#include <cmath>

namespace surfheat {

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) {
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
