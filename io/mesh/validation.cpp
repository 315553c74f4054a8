#include "io/mesh/validation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/limits.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

bool is_below(Index index, Index count) {
  return index >= 0 && index < count;
}

void require_valid_mesh(const fs::path& file, const TriangleMesh& mesh) {
  if (mesh.triangles.empty()) {
    throw BadInput(file,
                   mesh.points.empty()
                       ? "has no triangles: it is empty"
                       : fmt::format("has {} points but no triangles, and a surface is needed",
                                     mesh.points.size()));
  }
  if (mesh.points.size() > limits::vertices || mesh.triangles.size() > limits::triangles) {
    throw BadInput(file,
                   fmt::format("has {} vertices and {} triangles, and the limits are {} and {}",
                               mesh.points.size(), mesh.triangles.size(), limits::vertices,
                               limits::triangles));
  }
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (!is_finite(mesh.points[vertex])) {
      throw BadInput(file, fmt::format("a coordinate of vertex {} is NaN or infinite", vertex));
    }
  }
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    for (const Index vertex : mesh.triangles[triangle]) {
      if (!is_below(vertex, mesh.vertex_count())) {
        throw BadInput(file, fmt::format("vertex index {} of triangle {} is out of range: there "
                                         "are {} vertices, counted from 0",
                                         vertex, triangle, mesh.vertex_count()));
      }
    }
  }
}

void require_full(const fs::path& file, const std::vector<DataArray>& arrays, std::size_t count,
                  std::string_view items) {
  for (const DataArray& array : arrays) {
    if (array.components < 1 || array.values.size() != count * array.components) {
      throw BadInput(file, fmt::format("array '{}' has {} values, but there are {} {}", array.name,
                                       array.values.size(), count, items));
    }
  }
}

}  // namespace

void require_valid(const fs::path& file, const Surface& surface) {
  const TriangleMesh& mesh = surface.mesh;
  require_valid_mesh(file, mesh);
  require_full(file, surface.point_arrays, mesh.points.size(), "vertices");
  require_full(file, surface.cell_arrays, mesh.triangles.size(), "triangles");
  const auto is_triangle = [&](Index triangle) {
    return is_below(triangle, mesh.triangle_count());
  };
  const auto is_edge = [&](const Edge& edge) {
    return is_below(edge[0], mesh.vertex_count()) && is_below(edge[1], mesh.vertex_count());
  };
  for (const Group& group : surface.groups) {
    if (!std::ranges::all_of(group.triangles, is_triangle) ||
        !std::ranges::all_of(group.edges, is_edge)) {
      throw BadInput(file, fmt::format("an index of group '{}' is out of range", group.name));
    }
  }
}

}  // namespace surfheat
