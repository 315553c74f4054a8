#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/gifti_placing.hpp"
#include "io/mesh/gifti_reader.hpp"
#include "io/mesh/gifti_writer.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/mesh/losses.hpp"
#include "io/mesh/space_note.hpp"
#include "io/mesh/volume_geometry.hpp"

namespace surfheat {
namespace {

const GiftiArray& geometry_array(const std::filesystem::path& file, const GiftiFile& content,
                                 std::string_view intent) {
  const auto found = std::ranges::find(content.arrays, intent, &GiftiArray::intent);
  if (found == content.arrays.end()) {
    throw BadInput(file, fmt::format("holds no surface, as it has no {} array. If it is "
                                     "per-vertex data, give the surface that it belongs to",
                                     intent));
  }
  if (found->data.components != 3) {
    throw BadInput(file, fmt::format("is corrupt: its {} array has {} columns, where 3 are needed",
                                     intent, found->data.components));
  }
  return *found;
}

/// The standard has only uint8, int32 and float32.
GiftiArray stored_array(const std::filesystem::path& file, const DataArray& array,
                        Notices& notices) {
  GiftiArray stored{"NIFTI_INTENT_NONE", array, {{"Name", array.name}}};
  ScalarType& type = stored.data.type;
  type = type == ScalarType::uint8 ? type : ScalarType::int32;
  if (!is_integer(array.type) || !holds_exactly(type, array.values)) {
    type = ScalarType::float32;
  }
  if (!holds_exactly(type, array.values)) {
    notices.warn(fmt::format("{}: GIFTI has no doubles, so array '{}' is rounded to float32",
                             file.string(), array.name));
  }
  return stored;
}

GiftiFile geometry_of(const Surface& surface) {
  GiftiArray points{std::string(gifti_points), {"", {}, 3, ScalarType::float32}, surface.metadata};
  std::erase_if(points.metadata, [](const auto& entry) { return !is_structure_key(entry.first); });
  describe_placing(surface, points);
  points.data.values.reserve(3 * surface.mesh.points.size());
  for (const Vec3& point : surface.mesh.points) {
    points.data.values.insert(points.data.values.end(), {point.x, point.y, point.z});
  }
  GiftiArray triangles{std::string(gifti_triangles), {"", {}, 3, ScalarType::int32}};
  triangles.data.values.reserve(3 * surface.mesh.triangles.size());
  for (const Triangle& triangle : surface.mesh.triangles) {
    triangles.data.values.insert(triangles.data.values.end(), triangle.begin(), triangle.end());
  }
  GiftiFile content{{{"Comment", space_note(surface)}}};
  content.arrays.push_back(std::move(points));
  content.arrays.push_back(std::move(triangles));
  return content;
}

}  // namespace

Surface read_gifti(const std::filesystem::path& file, Notices& notices) {
  GiftiFile content = read_gifti_file(file);
  const GiftiArray& points = geometry_array(file, content, gifti_points);
  const std::vector<double>& xyz = points.data.values;
  const std::vector<double>& corners = geometry_array(file, content, gifti_triangles).data.values;
  if (!holds_exactly(ScalarType::int32, corners)) {
    throw BadInput(file, "is corrupt: a vertex index is out of range, or is no whole number");
  }
  Surface surface = neuroimaging_surface(content.metadata["Comment"]);
  surface.metadata = content.structure();
  complete_structure(surface.metadata, structure_by_name(file));
  surface.mesh.points.resize(xyz.size() / 3);
  for (std::size_t i = 0; i < xyz.size(); ++i) {
    surface.mesh.points[i / 3][static_cast<int>(i % 3)] = xyz[i];
  }
  place_gifti_surface(file, content.metadata, points, surface, notices);
  surface.mesh.triangles.resize(corners.size() / 3);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    surface.mesh.triangles[i / 3][i % 3] = static_cast<Index>(corners[i]);
  }
  for (GiftiArray& array : content.arrays) {
    if (!array.is_geometry()) {
      surface.point_arrays.push_back(std::move(array.data));
    }
  }
  return surface;
}

void write_gifti(OutputFile& out, const Surface& surface, const MeshWriteOptions& options,
                 Notices& notices) {
  GiftiFile content = geometry_of(surface);
  for (const DataArray& array : surface.point_arrays) {
    content.arrays.push_back(stored_array(out.file(), array, notices));
  }
  write_gifti_file(out, content, options.ascii);
}

void write_gifti_geometry(OutputFile& out, const Surface& surface, const MeshWriteOptions& options,
                          Notices& /*notices*/) {
  write_gifti_file(out, geometry_of(surface), options.ascii);
}

}  // namespace surfheat
