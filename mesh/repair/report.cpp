#include "mesh/repair/report.hpp"

#include <numbers>

#include "core/parallel.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "mesh/repair/shells.hpp"

namespace surfheat {
namespace {

Spread spread_of(std::vector<double> values) {
  const auto middle = values.begin() + count_of(values) / 2;
  std::ranges::nth_element(values, middle);
  const double below = values.size() % 2 == 1 ? *middle : *std::max_element(values.begin(), middle);
  const auto [min, max] = std::ranges::minmax(values);
  return {min, (below + *middle) / 2, max};
}

/// Two loops that touch at a vertex count as two, and the rim of a fin, which ends on another
/// surface, as one.
Index count_loops(Index vertex_count, const std::vector<Edge>& open_edges) {
  DisjointSets chains(vertex_count);
  std::vector<Index> closers;
  for (const auto [from, to] : open_edges) {
    if (chains.find(from) == chains.find(to)) {
      closers.push_back(from);
    }
    chains.merge(from, to);
  }
  std::vector<bool> is_counted(vertex_count);
  for (const Index vertex : closers) {
    is_counted[chains.find(vertex)] = true;
  }
  Index loops = count_of(closers);
  for (const Edge& edge : open_edges) {
    loops += is_counted[chains.find(edge[0])] ? 0 : 1;
    is_counted[chains.find(edge[0])] = true;
  }
  return loops;
}

void measure_edges(const TriangleMesh& mesh, const CotangentOperator& cotangent,
                   MeshReport& report) {
  constexpr double clearly_negative = -1e-6;  // Right angles that pair up give rounding noise.
  const EdgeRings rings(mesh);
  std::vector<double> lengths;
  std::vector<Edge> open_edges;
  Index inner = 0;
  Index negative = 0;
  for (Index side = 0; side < rings.side_count(); ++side) {
    if (!rings.stands_for_edge(side)) {
      continue;
    }
    const Edge edge = side_ends(mesh.triangles, side);
    lengths.push_back(norm(mesh.points[edge[0]] - mesh.points[edge[1]]));
    if (rings.is_open(side)) {
      open_edges.push_back(edge);
    } else if (rings.twin(side) == no_index) {
      ++report.non_manifold_edges;
    } else {
      ++inner;
      report.inconsistent_edges += side_ends(mesh.triangles, rings.twin(side)) == edge ? 1 : 0;
      const auto row = cotangent.neighbours[edge[0]];
      const auto entry = std::ranges::lower_bound(row, edge[1], {}, &Neighbour::vertex);
      if (entry != row.end() && entry->vertex == edge[1] && entry->weight < clearly_negative) {
        ++negative;
      }
    }
  }
  report.edges = count_of(lengths);
  report.open_edges = count_of(open_edges);
  report.boundary_loops = count_loops(mesh.vertex_count(), open_edges);
  report.negative_weight_share = inner > 0 ? static_cast<double>(negative) / inner : 0;
  report.edge_length = spread_of(std::move(lengths));
}

void measure_angles(const TriangleMesh& mesh, MeshReport& report) {
  using Range = std::pair<double, double>;
  const auto angles = [&](Index triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    const double sine = norm(cross(b - a, c - a));
    const auto [least, most] =
        std::minmax({dot(b - a, c - a), dot(c - b, a - b), dot(a - c, b - c)});
    return Range{std::atan2(sine, most), std::atan2(sine, least)};
  };
  const auto [smallest, largest] =
      parallel_reduce(mesh.triangle_count(), Range{std::numbers::pi, 0}, angles,
                      [](const Range& a, const Range& b) {
                        return Range{std::min(a.first, b.first), std::max(a.second, b.second)};
                      });
  report.smallest_angle = smallest * 180 / std::numbers::pi;
  report.largest_angle = largest * 180 / std::numbers::pi;
}

void measure_shells(const TriangleMesh& mesh, MeshReport& report) {
  const Shells shells = oriented_shells(mesh);
  report.reversed_triangles = static_cast<Index>(std::ranges::count(shells.reversed, true));
  const auto has_volume = [](const Shell& shell) { return shell.closed && !shell.has_inner_wall; };
  if (std::ranges::all_of(shells.list, has_volume)) {
    report.volume = parallel_sum(shells.list.size(), [&](auto i) { return shells.list[i].volume; });
  }
}

}  // namespace

MeshReport report_mesh(const TriangleMesh& mesh, std::optional<double> join_tolerance) {
  const CleanMesh clean = clean_mesh(mesh, join_tolerance);
  MeshReport report{.vertices = mesh.vertex_count(),
                    .triangles = mesh.triangle_count(),
                    .joined_vertices = clean.joined_vertices,
                    .unused_vertices = clean.unused_vertices,
                    .degenerate_triangles = clean.degenerate_triangles,
                    .repeated_triangles = clean.repeated_triangles,
                    .join_tolerance = clean.join_tolerance};
  if (clean.mesh().triangles.empty()) {
    report.bounds = bounds_of(mesh);
    return report;
  }
  report.area = surface_area(clean.mesh());
  report.bounds = bounds_of(clean.mesh());
  report.parts = find_parts(clean.mesh()).count;
  report.typical_edge = typical_edge_length(clean.mesh());
  report.delaunay_stiffness = spread_of(vertex_stiffness(delaunay_operator(clean.mesh())));
  measure_angles(clean.mesh(), report);
  measure_shells(clean.mesh(), report);
  const CotangentOperator cotangent = cotangent_operator(clean.mesh());
  report.stiffness = spread_of(vertex_stiffness(cotangent));
  measure_edges(clean.mesh(), cotangent, report);
  report.euler_characteristic =
      clean.mesh().vertex_count() - report.edges + clean.mesh().triangle_count();
  return report;
}

double typical_edge_length(const TriangleMesh& mesh) {
  const Vec3 sums = parallel_sum(mesh.triangle_count(), [&](Index triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    const double squared =
        std::max({squared_norm(b - c), squared_norm(c - a), squared_norm(a - b)});
    return triangle_area({a, b, c}) * Vec3{std::sqrt(squared), 1, 0};
  });
  return sums.x > 0 ? sums.x / sums.y : 0;
}

}  // namespace surfheat
