#pragma once

// Keys in the `Surface::metadata` of a result.

namespace surfheat {

/// "C" or "K". Absent where the config had no temperature_unit.
inline constexpr const char* temperature_unit_key = "temperature_unit";

/// What diffuses and its unit, in the user's words. Each is absent where nothing tells.
inline constexpr const char* quantity_name_key = "quantity_name";
inline constexpr const char* quantity_unit_key = "quantity_unit";

/// The species' names, with a space between two. Absent without any.
inline constexpr const char* species_key = "species";
/// Present where the run had no temperature. The name and the unit are then its first species'.
inline constexpr const char* species_alone_key = "species_alone";

/// Present where the material was no wall. Results of the first release never have it.
inline constexpr const char* diffusivity_alone_key = "diffusivity_alone";

/// Only in a result whose fields are one result's less another's: "A - B", with their paths.
inline constexpr const char* difference_key = "difference";

}  // namespace surfheat
