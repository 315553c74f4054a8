#include <fmt/format.h>

#include "core/buckets.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/losses.hpp"
#include "io/mesh/space_note.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

void write_binary(OutputFile& out, const Surface& surface) {
  const TriangleMesh& mesh = surface.mesh;
  std::string header = fmt::format("{:80}", space_note(surface));
  BinaryWriter(header, std::endian::little).write(mesh.triangle_count());
  out.write(header);
  out.write_rows(mesh.triangle_count(), std::endian::little, [&](ValueWriter& row, Index triangle) {
    const std::array<Vec3, 3> corners = mesh.corners(triangle);
    row.put(normalized(area_vector(corners)), ScalarType::float32);
    for (const Vec3& corner : corners) {
      row.put(corner, ScalarType::float32);
    }
    row.put(std::uint16_t{0});
  });
}

void write_facets(OutputFile& out, const TriangleMesh& mesh, std::span<const Index> triangles) {
  out.write_rows(count_of(triangles), std::nullopt, [&](ValueWriter& row, Index i) {
    const std::array<Vec3, 3> corners = mesh.corners(triangles[i]);
    const Vec3 normal = normalized(area_vector(corners));
    row.text("facet normal ");
    for (int axis = 0; axis < 3; ++axis) {
      row.put(normal[axis], ScalarType::float32);
    }
    row.end_row().text(" outer loop\n");
    for (const Vec3& corner : corners) {
      row.text("  vertex ").put(corner).end_row();
    }
    row.text(" endloop\nendfacet\n");
  });
}

/// The triangles of each group, and last those of none. A triangle can be in one solid only: it
/// goes to the smallest of its groups, which says most about it.
Buckets<Index> split_into_solids(const std::filesystem::path& file, const Surface& surface,
                                 Notices& notices) {
  const std::vector<Group>& groups = surface.groups;
  std::vector<Index> solid_of(surface.mesh.triangles.size(), count_of(groups));
  for (Index group = 0; group < count_of(groups); ++group) {
    for (const Index triangle : groups[group].triangles) {
      Index& solid = solid_of[triangle];
      if (solid == count_of(groups) ||
          groups[group].triangles.size() < groups[solid].triangles.size()) {
        solid = group;
      }
    }
  }
  Buckets<Index> solids(count_of(groups) + 1, [&](const auto& put) {
    for (Index triangle = 0; triangle < count_of(solid_of); ++triangle) {
      put(solid_of[triangle], triangle);
    }
  });
  std::vector<std::string> cut;
  for (Index group = 0; group < count_of(groups); ++group) {
    if (solids[group].size() < groups[group].triangles.size()) {
      cut.push_back(groups[group].name);
    }
  }
  if (!cut.empty()) {
    notices.warn(fmt::format("{}: STL cannot hold groups that overlap, so {} lost triangles",
                             file.string(), listed(cut)));
  }
  return solids;
}

void write_text(OutputFile& out, const Surface& surface, Notices& notices) {
  const Buckets<Index> solids = split_into_solids(out.file(), surface, notices);
  std::vector<std::string> names = storable_names(out.file(), surface.groups, "=", notices);
  names.push_back(space_note({}));
  std::string note = space_note(surface).substr(names.back().size());
  for (Index solid = 0; solid < solids.key_count(); ++solid) {
    if (!solids[solid].empty()) {
      out.write(fmt::format("solid {}{}\n", names[solid], std::exchange(note, "")));
      write_facets(out, surface.mesh, solids[solid]);
      out.write(fmt::format("endsolid {}\n", names[solid]));
    }
  }
}

}  // namespace

void write_stl(OutputFile& out, const Surface& surface, const MeshWriteOptions& options,
               Notices& notices) {
  if (options.ascii) {
    write_text(out, surface, notices);
  } else {
    write_binary(out, surface);
  }
}

}  // namespace surfheat
