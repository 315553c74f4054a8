#pragma once

#include <string>

namespace surfheat {

/// Quoted as in RFC 4180. What a spreadsheet would take for a formula, such as "=A1" or "-x side",
/// gets an apostrophe before it; a number does not.
std::string csv_cell(const std::string& text);

/// In the fewest digits that read back the same.
std::string csv_cell(double number);

}  // namespace surfheat
