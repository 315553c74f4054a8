#pragma once

#include <string>

namespace surfheat {

/// Quoted where RFC 4180 asks.
std::string csv_cell(const std::string& text);

/// In the fewest digits that read back the same.
std::string csv_cell(double number);

}  // namespace surfheat
