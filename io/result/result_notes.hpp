#pragma once

// Keys in the `Surface::metadata` of a result.

namespace surfheat {

/// "C" or "K". Absent where the config had no temperature_unit.
inline constexpr const char* temperature_unit_key = "temperature_unit";

/// Only in a result whose fields are one result's less another's: "A - B", with their paths.
inline constexpr const char* difference_key = "difference";

}  // namespace surfheat
