#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "io/text/units.hpp"

namespace surfheat {

/// An index from 0, or a name.
using ColumnChoice = std::variant<std::int64_t, std::string>;

/// The index of the chosen one among columns with these names, of which some may be empty. Letter
/// case counts only where it tells two apart, and a unit of that kind may be left off. Throws
/// BadInput, without the file's name.
std::size_t find_column(const std::vector<std::string>& names, const ColumnChoice& choice,
                        const Unit& unit = {});

/// For messages: `0 "time", 1 "watts"`.
std::string list_columns(const std::vector<std::string>& names);

}  // namespace surfheat
