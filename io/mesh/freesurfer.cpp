#include "io/mesh/freesurfer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/errors.hpp"
#include "io/mesh/face_list.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/mesh/space_note.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"
#include "io/text/value_reader.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view triangle_magic = "\xFF\xFF\xFE";
constexpr std::string_view quad_magic = "\xFF\xFF\xFD";
constexpr std::size_t magic_size = 3;

/// Followed by a flag: whether the coordinates are the scanner's already.
constexpr int real_ras_tag = 2;
constexpr int volume_geometry_tag = 20;

std::string magic_of(const fs::path& file) {
  std::string magic(magic_size, '\0');
  // Looking into a pipe would use up its first bytes.
  if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
    std::ifstream(file, std::ios::binary).read(magic.data(), magic_size);
  }
  return magic;
}

void read_points(ValueReader& values, std::int64_t count, TriangleMesh& mesh) {
  mesh.points.resize(values.checked_count(count, 3, 12, "vertices"));
  std::ranges::generate(mesh.points, [&] { return values.point(ScalarType::float32); });
}

void read_triangle_mesh(ValueReader& values, TriangleMesh& mesh) {
  const std::int64_t vertices = values.integer(ScalarType::int32);
  const std::int64_t triangles = values.integer(ScalarType::int32);
  read_points(values, vertices, mesh);
  mesh.triangles.resize(values.checked_count(triangles, 3, 12, "triangles"));
  for (Triangle& triangle : mesh.triangles) {
    for (Index& vertex : triangle) {
      vertex = values.checked_vertex(values.integer(ScalarType::int32), mesh.vertex_count());
    }
  }
}

void read_quad_mesh(ValueReader& values, TriangleMesh& mesh) {
  const auto three_bytes = [&] {
    const std::int64_t high = values.integer(ScalarType::uint8);
    return high << 16 | values.integer(ScalarType::uint16);
  };
  const std::int64_t vertices = three_bytes();
  const std::int64_t quads = three_bytes();
  read_points(values, vertices, mesh);
  FaceList faces;
  for (Index left = values.checked_count(quads, 4, 12, "faces"); left > 0; --left) {
    std::array<Index, 4> quad{};
    std::ranges::generate(
        quad, [&] { return values.checked_vertex(three_bytes(), mesh.vertex_count()); });
    faces.add_polygon(quad);
  }
  mesh.triangles = std::move(faces).triangulate(mesh.points);
}

/// Empty if there is none, or if it has no bearing on the coordinates.
VolumeGeometry read_footer(TextReader& text, ValueReader& values) {
  const auto next_tag = [&] { return text.rest().empty() ? 0 : values.integer(ScalarType::int32); };
  std::int64_t tag = next_tag();
  if (tag == real_ras_tag) {
    tag = next_tag() == 0 ? next_tag() : 0;
  }
  if (tag != volume_geometry_tag) {
    return {};
  }
  const auto expect_key = [&](std::string_view key) {
    if (text.word() != key || text.word() != "=" || text.rest().find('\n') == std::string::npos) {
      throw BadInput(text.file(), fmt::format("is truncated or corrupt: the description of its "
                                              "scan has no '{}'",
                                              key));
    }
  };
  expect_key("valid");
  if (!text.line().starts_with('1')) {
    return {};
  }
  expect_key("filename");
  text.line();
  VolumeGeometry geometry;
  for (const VolumeGeometryLine& line : volume_geometry_lines) {
    expect_key(line.name);
    for (const char* key : line.keys) {
      geometry[key] = text.word_on_line();
    }
  }
  return geometry;
}

}  // namespace

bool is_freesurfer_surface(const fs::path& file) {
  const std::string magic = magic_of(file);
  return magic == triangle_magic || magic == quad_magic;
}

bool is_freesurfer_curv(const fs::path& file) {
  return magic_of(file) == curv_magic;
}

Surface read_freesurfer(const fs::path& file, Notices& notices) {
  const std::string bytes = read_bytes(file);
  const bool has_quads = bytes.starts_with(quad_magic);
  if (!has_quads && !bytes.starts_with(triangle_magic)) {
    throw BadInput(file, "does not start as a FreeSurfer surface does");
  }
  TextReader text(file, bytes);
  text.move_to(magic_size);
  Surface surface = neuroimaging_surface(has_quads ? "" : text.line());
  surface.metadata = structure_by_name(file);
  if (!has_quads) {
    text.line();  // The comment has two lines, the second mostly empty.
  }
  ValueReader values(text, std::endian::big);
  (has_quads ? read_quad_mesh : read_triangle_mesh)(values, surface.mesh);
  apply_volume_geometry(file, read_footer(text, values), surface, notices);
  return surface;
}

void write_freesurfer(OutputFile& out, const Surface& surface, const MeshWriteOptions& /*options*/,
                      Notices& /*notices*/) {
  if (is_placing_in_doubt(surface)) {
    throw BadInput(out.file(), "FreeSurfer's format has to say where a surface lies, but " +
                                   placing_question(surface, "--coordinates"));
  }
  const TriangleMesh& mesh = surface.mesh;
  std::string header = fmt::format("{}{}\n\n", triangle_magic, space_note(surface));
  ValueWriter(header, std::endian::big).put(mesh.vertex_count()).put(mesh.triangle_count());
  out.write(header);
  out.write_rows(mesh.vertex_count(), std::endian::big, [&](ValueWriter& row, Index vertex) {
    row.put(mesh.points[vertex], ScalarType::float32);
  });
  out.write_rows(mesh.triangle_count(), std::endian::big,
                 [&](ValueWriter& row, Index triangle) { row.put(mesh.triangles[triangle]); });

  // Without a footer, viewers centre the surface on whatever scan is open.
  std::string footer;
  ValueWriter(footer, std::endian::big).put(real_ras_tag).put(0).put(volume_geometry_tag);
  footer += "valid = 1  # volume info valid\nfilename = unknown\n";
  VolumeGeometry geometry = volume_geometry_of(surface);
  if (lies_on_scan(surface)) {
    // Not every reader knows the flag for scanner coordinates.
    set_scanner_transform(geometry, {}, {});
  }
  for (const auto& [name, keys, conformed] : volume_geometry_lines) {
    footer += fmt::format("{:6} = {} {} {}\n", name, geometry.at(keys[0]), geometry.at(keys[1]),
                          geometry.at(keys[2]));
  }
  out.write(footer);
}

// In the text form each vertex and each triangle is followed by a flag, which is of no use here.

Surface read_freesurfer_text(const fs::path& file, Notices& notices) {
  const std::string bytes = read_text(file);
  TextReader text(file, bytes, '#');
  ValueReader values(text, std::nullopt);
  const Index vertices = values.checked_count(text.integer(), 4, 0, "vertices");
  const Index triangles = values.checked_count(text.integer(), 4, 0, "triangles");
  Surface surface = neuroimaging_surface(bytes.substr(0, text.position()));
  surface.metadata = structure_by_name(file);
  surface.mesh = {std::vector<Vec3>(vertices), std::vector<Triangle>(triangles)};
  for (Vec3& point : surface.mesh.points) {
    point = values.point(ScalarType::float64);
    text.number();
  }
  for (Triangle& triangle : surface.mesh.triangles) {
    std::ranges::generate(triangle,
                          [&] { return values.checked_vertex(text.integer(), vertices); });
    text.number();
  }
  text.expect_end(notices);
  return surface;
}

void write_freesurfer_text(OutputFile& out, const Surface& surface,
                           const MeshWriteOptions& /*options*/, Notices& /*notices*/) {
  const TriangleMesh& mesh = surface.mesh;
  out.write(fmt::format("#!ascii version of {}\n{} {}\n", space_note(surface), mesh.vertex_count(),
                        mesh.triangle_count()));
  out.write_rows(mesh.vertex_count(), std::nullopt,
                 [&](ValueWriter& row, Index vertex) { row.put(mesh.points[vertex]).put(0); });
  out.write_rows(mesh.triangle_count(), std::nullopt, [&](ValueWriter& row, Index triangle) {
    row.put(mesh.triangles[triangle]).put(0);
  });
}

}  // namespace surfheat
