#pragma once

#include <optional>
#include <string_view>

#include "core/vec3.hpp"

namespace surfheat {

/// What one unit of a geometry's coordinates measures.
enum class LengthUnit { m, cm, mm, um, nm, in };

double metres_per(LengthUnit unit);
std::string_view name_of(LengthUnit unit);

/// Takes the symbols in any letter case, and the usual long forms: "µm", "micron", "Millimeters".
std::optional<LengthUnit> parse_length_unit(std::string_view text);

/// The anatomical directions of +x, +y and +z: left, posterior, superior (ITK, DICOM), or right,
/// anterior, superior (NIfTI, FreeSurfer).
enum class Space { lps, ras };

std::string_view name_of(Space space);
std::optional<Space> parse_space(std::string_view text);

/// LPS to RAS, or back. It is a half turn about z, so triangles keep their outward winding.
inline Vec3 swap_lps_and_ras(const Vec3& point) {
  return {-point.x, -point.y, point.z};
}

}  // namespace surfheat
