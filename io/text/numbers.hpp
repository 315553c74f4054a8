#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace surfheat {

/// The number that the whole word spells, whatever the locale: "-1.5", "+2E-3", "1.0D+2", "nan".
std::optional<double> parse_number(std::string_view word);

/// The integer that the whole word spells. "3.0" and "3e0" count, as some writers know no integers.
std::optional<std::int64_t> parse_integer(std::string_view word);

}  // namespace surfheat
