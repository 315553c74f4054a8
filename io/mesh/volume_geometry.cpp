#include "io/mesh/volume_geometry.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/mesh/space_note.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

Vec3 numbers_of(const std::filesystem::path& file, const VolumeGeometry& geometry,
                const VolumeGeometryLine& line) {
  Vec3 numbers = line.conformed;
  for (int axis = 0; axis < 3; ++axis) {
    if (const auto found = geometry.find(line.keys.at(axis)); found != geometry.end()) {
      numbers[axis] = parse_number(found->second).value_or(std::nan(""));
      if (!is_finite(numbers)) {
        throw InputError(file, fmt::format("is corrupt: the {} of its scan cannot be {}", line.name,
                                           excerpt(found->second)));
      }
    }
  }
  return numbers;
}

/// c_ras is always RAS, and the offset is in the surface's space.
Vec3 between_spaces(const Vec3& offset, const Surface& surface) {
  return surface.space == Space::lps ? swap_lps_and_ras(offset) : offset;
}

}  // namespace

Surface neuroimaging_surface(std::string_view comment) {
  Surface surface;
  surface.space = Space::ras;
  surface.unit = LengthUnit::mm;
  read_space_note(comment, surface);
  return surface;
}

void apply_volume_geometry(const std::filesystem::path& file, const VolumeGeometry& geometry,
                           Surface& surface, Notices& notices) {
  bool is_turned = false;
  for (const VolumeGeometryLine& line : volume_geometry_lines) {
    const Vec3 numbers = numbers_of(file, geometry, line);
    if (line.name == "cras") {
      surface.scanner_offset = between_spaces(numbers, surface);
      continue;
    }
    // An axis of zeros stands for none.
    is_turned = is_turned || (line.name.ends_with("ras") && numbers != Vec3{} &&
                              norm(numbers - line.conformed) > 1e-3);
    for (const char* key : line.keys) {
      if (geometry.contains(key)) {
        surface.metadata[key] = geometry.at(key);
      }
    }
  }
  if (is_turned) {
    notices.warn(fmt::format(
        "{}: it was made from a scan that is not conformed, so c_ras alone does not place it on "
        "that scan; before using it with an image, run mris_convert --to-scanner",
        file.string()));
  }
}

VolumeGeometry volume_geometry_of(const Surface& surface) {
  VolumeGeometry geometry;
  for (const VolumeGeometryLine& line : volume_geometry_lines) {
    const Vec3 numbers =
        line.name == "cras" ? between_spaces(surface.scanner_offset, surface) : line.conformed;
    for (int axis = 0; axis < 3; ++axis) {
      const auto known = surface.metadata.find(line.keys.at(axis));
      geometry[line.keys.at(axis)] =
          known == surface.metadata.end() ? fmt::format("{}", numbers[axis]) : known->second;
    }
  }
  return geometry;
}

}  // namespace surfheat
