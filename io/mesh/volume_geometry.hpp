#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "mesh/notices.hpp"
#include "mesh/surface.hpp"

// A FreeSurfer surface describes the scan that it was made from, in its footer or in GIFTI's
// metadata. Its coordinates are relative to that scan's centre, c_ras.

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

/// Takes c_ras as the scanner offset, and keeps the rest in the metadata. Throws InputError.
void apply_volume_geometry(const std::filesystem::path& file, const VolumeGeometry& geometry,
                           Surface& surface, Notices& notices);

/// Every key: the reverse of `apply_volume_geometry`, with the conformed volume for what is
/// unknown.
VolumeGeometry volume_geometry_of(const Surface& surface);

}  // namespace surfheat
