#include "mesh/refinement/refine.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/memory.hpp"
#include "core/parallel_scan.hpp"
#include "mesh/refinement/refined_data.hpp"
#include "mesh/refinement/refiner.hpp"
#include "mesh/refinement/subdivision.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

bool has_edge_longer_than(const TriangleMesh& mesh, double length) {
  return parallel_any(mesh.triangle_count(), [&](Index triangle) {
    return longest_side(mesh.corners(triangle)) > length;
  });
}

void require_room(double triangles, double max_edge) {
  if (triangles > limits::triangles) {
    throw BadInput(fmt::format(
        "max_edge = {} would give about {:.1e} triangles, and the limit is {:.0e}; choose a longer "
        "edge, in the unit of the mesh's coordinates",
        max_edge, triangles, static_cast<double>(limits::triangles)));
  }
  constexpr double least_bytes_a_triangle = 80;
  require_memory(least_bytes_a_triangle * triangles,
                 fmt::format("refining to about {:.1e} triangles", triangles),
                 "choose a longer edge");
}

void drop_joined_vertices(Surface& surface, const std::vector<Index>& stand_ins) {
  TriangleMesh& mesh = surface.mesh;
  const std::vector<Index> kept = indices_where(mesh.vertex_count(), [&](Index vertex) {
    return vertex >= count_of(stand_ins) || stand_ins[vertex] == vertex;
  });
  std::vector<Index> place(mesh.points.size());
  for (Index i = 0; i < count_of(kept); ++i) {
    place[kept[i]] = i;
    mesh.points[i] = mesh.points[kept[i]];
  }
  mesh.points.resize(kept.size());
  gather(surface.point_arrays, kept);
  renumber_corners(mesh.triangles, place);
  for (Group& group : surface.groups) {
    for (Edge& edge : group.edges) {
      edge = {place[edge[0]], place[edge[1]]};
    }
  }
}

}  // namespace

Surface refine(const Surface& surface, double max_edge, std::optional<double> join_tolerance) {
  if (!(max_edge > 0)) {
    throw BadInput(fmt::format("max_edge must be a positive length, not {}", max_edge));
  }
  if (!has_edge_longer_than(surface.mesh, max_edge)) {
    return surface;
  }
  Refiner refiner(surface, join_tolerance, max_edge, usual_sag);
  require_room(estimate_triangle_count(refiner.mesh(), {max_edge}), max_edge);
  subdivide(refiner.mesh(), {max_edge});
  Surface refined = refiner.surface();
  drop_joined_vertices(refined, refiner.stand_ins());
  return refined;
}

}  // namespace surfheat
