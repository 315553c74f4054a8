#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "core/context.hpp"
#include "core/linear_map.hpp"
#include "io/mesh/data_space.hpp"
#include "mesh/surface.hpp"

// A FreeSurfer surface describes the scan that it was made from, in its footer or in GIFTI's
// metadata. Its coordinates are relative to that scan's centre, c_ras, and to its axes. A Surface
// has the centre as its offset, and the rest in its metadata. In scanner coordinates it has no
// offset, and the centre is in the metadata too.

namespace surfheat {

/// A line of the footer, and the GIFTI keys of its three numbers.
struct VolumeGeometryLine {
  std::string_view name;
  std::array<const char*, 3> keys;
  /// As for FreeSurfer's standard, conformed volume.
  Vec3 conformed;
};

/// In the footer's order: the centre is last.
inline constexpr std::array<VolumeGeometryLine, 6> volume_geometry_lines{{
    {"volume", {"VolGeomWidth", "VolGeomHeight", "VolGeomDepth"}, {256, 256, 256}},
    {"voxelsize", {"VolGeomXsize", "VolGeomYsize", "VolGeomZsize"}, {1, 1, 1}},
    {"xras", {"VolGeomX_R", "VolGeomX_A", "VolGeomX_S"}, {-1, 0, 0}},
    {"yras", {"VolGeomY_R", "VolGeomY_A", "VolGeomY_S"}, {0, 0, -1}},
    {"zras", {"VolGeomZ_R", "VolGeomZ_A", "VolGeomZ_S"}, {0, 1, 0}},
    {"cras", {"VolGeomC_R", "VolGeomC_A", "VolGeomC_S"}, {0, 0, 0}},
}};

/// By GIFTI's keys.
using VolumeGeometry = std::map<std::string, std::string>;

/// A surface that is RAS millimetres, as in both formats, unless `comment` says otherwise.
Surface neuroimaging_surface(std::string_view comment);

/// Takes c_ras as the scanner offset, and keeps the rest in the metadata. Throws BadInput.
void apply_volume_geometry(const std::filesystem::path& file, const VolumeGeometry& geometry,
                           Surface& surface, Notices& notices);

/// Every key: the reverse of `apply_volume_geometry`, with the conformed volume for what is
/// unknown.
VolumeGeometry volume_geometry_of(const Surface& surface);

/// Sets the axes and the centre that give this transform from RAS to the scanner's RAS.
void set_scanner_transform(VolumeGeometry& geometry, const LinearMap& axes, const Vec3& shift);

bool is_invertible(const LinearMap& axes);

/// In the scanner, a point p lies at `scanner_axes(surface)(p) + surface.scanner_offset`.
LinearMap scanner_axes(const Surface& surface);

/// Whether that leaves it where it is.
bool lies_on_scan(const Surface& surface);

bool describes_scan(const Surface& surface);

/// Whether its coordinates may as well be the scanner's already.
bool is_placing_in_doubt(const Surface& surface);

/// For a message about such a surface. `setting` is how to answer, such as "--coordinates".
std::string placing_question(const Surface& surface, std::string_view setting);

/// Settles or overrules what its file says. It moves no point.
void set_coordinates(Surface& surface, CoordinateKind kind);

/// Both must have the same coordinates.
void copy_placing(const Surface& from, Surface& to);

}  // namespace surfheat
