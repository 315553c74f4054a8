#include "mesh/decimation/decimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/buckets.hpp"
#include "core/errors.hpp"
#include "core/memory.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/decimation/collapse.hpp"
#include "mesh/measures.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/shells.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/weld.hpp"

namespace surfheat {
namespace {

void reverse_triangles(TriangleMesh& mesh, const BoolArray& reversed) {
  for (const Index triangle : indices_of(reversed)) {
    std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
  }
}

/// The move of a vertex that best gives each of its triangles a third of its lost volume back, by
/// least squares. A flat face has lost none, and so stays in its plane.
Vec3 restoring_move(const TriangleMesh& mesh, std::span<const Index> triangles,
                    const std::vector<double>& lost_volumes) {
  std::array<Vec3, 3> rows{};
  Vec3 load;
  double area = 0;
  for (const Index triangle : triangles) {
    const Vec3 weighted = area_vector(mesh.corners(triangle));
    const Vec3 normal = normalized(weighted);
    for (int axis = 0; axis < 3; ++axis) {
      rows[axis] += weighted[axis] * normal;
    }
    load += lost_volumes[triangle] * normal;
    area += norm(weighted);
  }
  // Without this, the vertex would slide far along a surface that is nearly flat.
  constexpr double damping = 0.01;
  for (int axis = 0; axis < 3; ++axis) {
    rows[axis] = rows[axis] / area;
    rows[axis][axis] += damping;
  }
  const auto& [a, b, c] = rows;
  return (load.x * cross(b, c) + load.y * cross(c, a) + load.z * cross(a, b)) /
         (area * dot(a, cross(b, c)));
}

/// Chords lie inside a convex surface, so vertices that stay on it would enclose too little.
void restore_volume(TriangleMesh& mesh, const std::vector<double>& lost_volumes,
                    const BoolArray& is_free) {
  const Buckets<Index> triangles_at(mesh.vertex_count(), [&](const auto& put) {
    for (const Index triangle : all_indices(mesh.triangle_count())) {
      std::ranges::for_each(mesh.triangles[triangle], [&](Index vertex) { put(vertex, triangle); });
    }
  });
  const TriangleMesh before = mesh;
  const auto is_spoilt = [&](Index triangle) {
    const Vec3 old = area_vector(before.corners(triangle));
    return !(norm(area_vector(mesh.corners(triangle)) - old) < 0.75 * norm(old));
  };
  for (const Index vertex : indices_of(is_free && used_vertices(mesh))) {
    const Vec3 move = restoring_move(before, triangles_at[vertex], lost_volumes);
    for (const double share : {1.0, 0.5, 0.25, 0.0}) {
      mesh.points[vertex] = before.points[vertex] + share * move;
      if (std::ranges::none_of(triangles_at[vertex], is_spoilt)) {
        break;
      }
    }
  }
}

void follow_collapses(Group& group, const std::vector<Index>& survivors) {
  std::set<Edge> edges;
  for (const auto& [from, to] : group.edges) {
    if (survivors[from] != survivors[to]) {
      edges.insert(undirected({survivors[from], survivors[to]}));
    }
  }
  group.edges.assign(edges.begin(), edges.end());
}

}  // namespace

Surface decimate(Surface surface, Index triangles, std::optional<double> join_tolerance) {
  if (surface.mesh.triangle_count() <= triangles) {
    return surface;
  }
  constexpr double least_bytes_a_triangle = 200;
  require_memory(least_bytes_a_triangle * surface.mesh.triangle_count(), "decimating",
                 "take a smaller part of the surface");
  weld(surface, clean_mesh(surface, join_tolerance));
  TriangleMesh& mesh = surface.mesh;
  if (mesh.triangle_count() <= triangles) {
    return surface;
  }
  const BoolArray reversed = oriented_shells(mesh).reversed;
  reverse_triangles(mesh, reversed);
  const Borders borders = find_borders(surface);
  const Collapsed left = collapse_edges(mesh, borders, triangles);
  if (count_of(left.triangles) > triangles) {
    const Index parts = find_parts(mesh).count;
    throw BadInput(fmt::format(
        "no fewer than {} triangles keep its holes, its rims and the borders of its groups{}",
        left.triangles.size(),
        parts > 1 ? fmt::format(", and its {} parts, of which --largest takes one", parts) : ""));
  }

  TriangleMesh coarse{std::move(mesh.points), left.triangles};
  restore_volume(coarse, left.lost_volumes, bools_where(coarse.vertex_count(), [&](Index vertex) {
                   return !borders.corners[vertex] && borders.neighbours[vertex][0] == no_index;
                 }));
  mesh.points = std::move(coarse.points);
  for (std::size_t i = 0; i < left.sources.size(); ++i) {
    mesh.triangles[left.sources[i]] = left.triangles[i];
  }
  reverse_triangles(mesh, reversed);
  for (Group& group : surface.groups) {
    follow_collapses(group, left.survivors);
  }
  const BoolArray is_left = bools_at(mesh.triangles.size(), left.sources);
  return keep_triangles(std::move(surface), is_left);
}

}  // namespace surfheat
