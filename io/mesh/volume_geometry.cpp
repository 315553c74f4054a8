#include "io/mesh/volume_geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/errors.hpp"
#include "io/mesh/space_note.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

Vec3 numbers_of(const std::filesystem::path& file, const VolumeGeometry& geometry,
                const VolumeGeometryLine& line) {
  Vec3 numbers = line.conformed;
  for (int axis = 0; axis < 3; ++axis) {
    if (const auto found = geometry.find(line.keys.at(axis)); found != geometry.end()) {
      numbers[axis] = parse_number(found->second).value_or(std::nan(""));
      if (!is_finite(numbers)) {
        throw BadInput(file, fmt::format("is corrupt: the {} of its scan cannot be {}", line.name,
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

const VolumeGeometryLine& centre_line = volume_geometry_lines.back();

/// Of a surface's metadata, which any mesh file may have supplied. Zeros stand for none.
Vec3 numbers_in(const VolumeGeometry& geometry, const VolumeGeometryLine& line) {
  Vec3 numbers;
  for (int axis = 0; axis < 3; ++axis) {
    const auto found = geometry.find(line.keys.at(axis));
    numbers[axis] =
        found == geometry.end() ? line.conformed[axis] : parse_number(found->second).value_or(0);
  }
  return numbers == Vec3{} || !is_finite(numbers) ? line.conformed : numbers;
}

/// FreeSurfer's coordinates take every scan's axes to point left, inferior and anterior.
LinearMap axes_in(const VolumeGeometry& geometry) {
  const auto axis = [&](int i) { return numbers_in(geometry, volume_geometry_lines.at(2 + i)); };
  return {{-1.0 * axis(0), axis(2), -1.0 * axis(1)}};
}

bool is_placing_key(std::string_view key) {
  return key.starts_with("VolGeom") || key == data_space_key;
}

bool has_data_space(const Surface& surface, std::string_view space) {
  const auto found = surface.metadata.find(data_space_key);
  return found != surface.metadata.end() && found->second == space;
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
  for (const VolumeGeometryLine& line : volume_geometry_lines) {
    const Vec3 numbers = numbers_of(file, geometry, line);
    if (line.name == "cras") {
      surface.scanner_offset = between_spaces(numbers, surface);
      continue;
    }
    for (const char* key : line.keys) {
      if (geometry.contains(key)) {
        surface.metadata[key] = geometry.at(key);
      }
    }
  }
  if (!is_invertible(axes_in(surface.metadata))) {
    notices.warn(file.string() + ": the axes of its scan lie in one plane, and are ignored");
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

void set_scanner_transform(VolumeGeometry& geometry, const LinearMap& axes, const Vec3& shift) {
  for (const VolumeGeometryLine& line : std::span(volume_geometry_lines).subspan(2)) {
    const Vec3 numbers = line.name == centre_line.name ? shift : axes(line.conformed);
    for (int axis = 0; axis < 3; ++axis) {
      geometry[line.keys.at(axis)] = fmt::format("{}", numbers[axis] + 0.0);  // Never -0.
    }
  }
}

bool is_invertible(const LinearMap& axes) {
  const auto [x, y, z] = axes.columns;
  return std::isnormal(axes.determinant()) &&
         std::abs(axes.determinant()) > 1e-6 * norm(x) * norm(y) * norm(z);
}

LinearMap scanner_axes(const Surface& surface) {
  const LinearMap axes = axes_in(surface.metadata);
  // The cosines of a conformed scan are off by their rounding to float32, or to six decimals.
  const bool is_conformed = std::ranges::equal(axes.columns, LinearMap{}.columns,
                                               [](Vec3 a, Vec3 b) { return norm(a - b) < 1e-5; });
  if (is_conformed || !is_invertible(axes) || has_data_space(surface, scanner_data_space)) {
    return {};
  }
  return surface.space == Space::lps ? half_turn_about_z.after(axes).after(half_turn_about_z)
                                     : axes;
}

bool lies_on_scan(const Surface& surface) {
  return surface.scanner_offset == Vec3{} && scanner_axes(surface) == LinearMap{};
}

bool describes_scan(const Surface& surface) {
  return surface.scanner_offset != Vec3{} ||
         std::ranges::any_of(surface.metadata,
                             [](const auto& entry) { return entry.first.starts_with("VolGeom"); });
}

bool is_placing_in_doubt(const Surface& surface) {
  // A result or a VTK file may hold what came from GIFTI, as GeometricType does, but no DataSpace.
  const bool may_be_moved = surface.metadata.contains(data_space_key)
                                ? has_data_space(surface, workbench_data_space)
                                : surface.metadata.contains("GeometricType");
  return may_be_moved &&
         (norm(surface.scanner_offset) > 1e-3 || scanner_axes(surface) != LinearMap{});
}

std::string placing_question(const Surface& surface, std::string_view setting) {
  const Vec3 centre = between_spaces(surface.scanner_offset, surface);
  return fmt::format(
      "the surface does not tell whether its c_ras, ({:g}, {:g}, {:g}), has been added to its "
      "coordinates. Set {} to \"scanner\" if it has, as in the HCP's surfaces and all that wb_view "
      "shows on their scan; or to \"tkr\" if they are still FreeSurfer's own",
      centre.x, centre.y, centre.z, setting);
}

void set_coordinates(Surface& surface, CoordinateKind kind) {
  if (kind == CoordinateKind::scanner) {
    if (describes_scan(surface)) {
      surface.metadata.merge(volume_geometry_of(surface));
    }
    surface.scanner_offset = {};
    surface.metadata[data_space_key] = scanner_data_space;
    return;
  }
  if (surface.metadata.contains(centre_line.keys[0])) {
    surface.scanner_offset = between_spaces(numbers_in(surface.metadata, centre_line), surface);
  }
  for (const char* key : centre_line.keys) {
    surface.metadata.erase(key);
  }
  surface.metadata[data_space_key] = unknown_data_space;
}

void copy_placing(const Surface& from, Surface& to) {
  to.scanner_offset = from.scanner_offset;
  std::erase_if(to.metadata, [](const auto& entry) { return is_placing_key(entry.first); });
  for (const auto& [key, value] : from.metadata) {
    if (is_placing_key(key)) {
      to.metadata[key] = value;
    }
  }
}

}  // namespace surfheat
