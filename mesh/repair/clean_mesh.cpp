#include "mesh/repair/clean_mesh.hpp"

#include <numeric>

#include "kernels/parallel.hpp"
#include "mesh/repair/flat_triangles.hpp"
#include "mesh/repair/join.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

void renumber_corners(std::vector<Triangle>& triangles, const std::vector<Index>& new_vertex) {
  parallel_for(triangles.size(), [&](std::size_t triangle) {
    for (Index& vertex : triangles[triangle]) {
      vertex = new_vertex[vertex];
    }
  });
}

/// Returns the triangles that it takes out.
std::vector<Triangle> drop_triangles(CleanMesh& clean, const Flags& flags) {
  std::vector<Triangle> dropped;
  for (std::size_t triangle = 0; triangle < flags.size(); ++triangle) {
    if (flags[triangle]) {
      dropped.push_back(clean.mesh.triangles[triangle]);
    }
  }
  if (!dropped.empty()) {
    erase_flagged(clean.mesh.triangles, flags);
    erase_flagged(clean.source_triangle, flags);
  }
  return dropped;
}

void drop_unused_vertices(CleanMesh& clean, const TriangleMesh& input,
                          const std::vector<Index>& leader) {
  const std::vector<bool> used = used_vertices(clean.mesh);
  clean.mesh.points.clear();
  clean.vertex_of.assign(leader.size(), no_index);
  for (Index vertex = 0; vertex < input.vertex_count(); ++vertex) {
    if (!used[leader[vertex]]) {
      ++clean.unused_vertices;
      continue;
    }
    Index& shared = clean.vertex_of[leader[vertex]];
    if (shared == no_index) {
      shared = clean.mesh.vertex_count();
      clean.mesh.points.push_back(input.points[leader[vertex]]);
    } else {
      ++clean.joined_vertices;
    }
    clean.vertex_of[vertex] = shared;
  }
  if (clean.mesh.vertex_count() < input.vertex_count()) {
    clean.mesh.points.shrink_to_fit();
    renumber_corners(clean.mesh.triangles, clean.vertex_of);
  }
}

}  // namespace

CleanMesh clean_mesh(const TriangleMesh& input, std::optional<double> join_tolerance) {
  const JoinedVertices joined = join_vertices(input, join_tolerance);
  CleanMesh clean{input, {}, std::vector<Index>(input.triangles.size())};
  clean.join_tolerance = joined.tolerance;
  std::iota(clean.source_triangle.begin(), clean.source_triangle.end(), 0);
  TriangleMesh& mesh = clean.mesh;
  renumber_corners(mesh.triangles, joined.leader);

  Flags flatness(mesh.triangles.size());
  parallel_for(mesh.triangle_count(),
               [&](Index triangle) { flatness[triangle] = is_flat(mesh.corners(triangle)); });
  const std::vector<Triangle> flat = drop_triangles(clean, flatness);
  clean.degenerate_triangles = count_of(flat);
  clean.repeated_triangles =
      count_of(drop_triangles(clean, find_repeats(mesh.vertex_count(), mesh.triangles)));
  if (!flat.empty()) {
    seal_t_junctions(flat, mesh, clean.source_triangle);
    // Where triangles overlap, a piece of one may repeat another.
    drop_triangles(clean, find_repeats(mesh.vertex_count(), mesh.triangles));
  }
  drop_unused_vertices(clean, input, joined.leader);
  return clean;
}

}  // namespace surfheat
