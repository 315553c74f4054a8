#include "mesh/repair/join.hpp"

#include <numeric>
#include <tuple>

#include "kernels/parallel_sort.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/point_tree.hpp"
#include "mesh/repair/rounding.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// Returns the distinct points that triangles use, each under its lowest vertex.
std::vector<PointTree::Entry> join_equal_points(const TriangleMesh& mesh,
                                                std::vector<Index>& leader) {
  std::vector<std::tuple<double, double, double, Index>> sorted;
  const std::vector<bool> used = used_vertices(mesh);
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (used[vertex]) {
      const auto [x, y, z] = mesh.points[vertex];
      sorted.emplace_back(x, y, z, vertex);
    }
  }
  parallel_sort(sorted);
  std::vector<PointTree::Entry> distinct;
  for (const auto& [x, y, z, vertex] : sorted) {
    if (distinct.empty() || distinct.back().point != Vec3{x, y, z}) {
      distinct.push_back({{x, y, z}, vertex});
    }
    leader[vertex] = distinct.back().id;
  }
  return distinct;
}

/// Two vertices join if one of them seeks, and each is within the other's reach.
struct Search {
  std::vector<bool> seeks;
  std::vector<double> reach;
};

/// Leaves real features alone, however small: only seams seek, and none reaches far along an edge.
Search seam_search(const TriangleMesh& mesh, const std::vector<Index>& leader, double tolerance) {
  constexpr double share_of_edge = 0.25;
  // An edge so much shorter than its triangle is itself a product of rounding, as at the pole of a
  // sphere whose meridians end at sin(pi) in float32.
  constexpr double negligible = 1e-5;

  std::vector<Triangle> triangles;
  triangles.reserve(mesh.triangles.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    triangles.push_back({leader[a], leader[b], leader[c]});
  }
  std::erase_if(triangles, repeats_a_vertex);
  erase_flagged(triangles, find_repeats(mesh.vertex_count(), triangles));
  const EdgeRings rings(mesh.vertex_count(), triangles);

  Search search{std::vector<bool>(leader.size()), std::vector<double>(leader.size(), tolerance)};
  for (Index triangle = 0; triangle < count_of(triangles); ++triangle) {
    const auto [a, b, c] = triangles[triangle];
    const std::array lengths = side_lengths({mesh.points[a], mesh.points[b], mesh.points[c]});
    for (int k = 0; k < 3; ++k) {
      const bool is_noise =
          lengths[k] < std::min(negligible * std::ranges::max(lengths), tolerance);
      for (const Index vertex : side_ends(triangles[triangle], k)) {
        if (is_noise || rings.is_open(3 * triangle + k)) {
          search.seeks[vertex] = true;
        }
        if (!is_noise) {
          search.reach[vertex] = std::min(search.reach[vertex], share_of_edge * lengths[k]);
        }
      }
    }
  }
  return search;
}

void join_near_points(const TriangleMesh& mesh, std::vector<PointTree::Entry> distinct,
                      const Search& search, std::vector<Index>& leader) {
  std::vector<bool> is_free(leader.size());
  for (const PointTree::Entry& entry : distinct) {
    is_free[entry.id] = true;
  }
  const PointTree tree(std::move(distinct));
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (is_free[vertex] && search.seeks[vertex]) {
      tree.within(mesh.points[vertex], search.reach[vertex], [&](Index other) {
        if (is_free[other] &&
            norm(mesh.points[other] - mesh.points[vertex]) <= search.reach[other]) {
          is_free[other] = false;
          leader[other] = vertex;
        }
      });
    }
  }
  for (Index& each : leader) {  // Equal points follow the first of them.
    each = leader[each];
  }
}

}  // namespace

JoinedVertices join_vertices(const TriangleMesh& mesh, std::optional<double> tolerance) {
  JoinedVertices joined{std::vector<Index>(mesh.points.size()),
                        tolerance ? *tolerance : rounding_distance(mesh)};
  std::iota(joined.leader.begin(), joined.leader.end(), 0);
  if (joined.tolerance < 0) {
    return joined;
  }
  std::vector<PointTree::Entry> distinct = join_equal_points(mesh, joined.leader);
  if (joined.tolerance > 0) {
    const Search search = tolerance ? Search{std::vector<bool>(mesh.points.size(), true),
                                             std::vector<double>(mesh.points.size(), *tolerance)}
                                    : seam_search(mesh, joined.leader, joined.tolerance);
    if (std::find(search.seeks.begin(), search.seeks.end(), true) != search.seeks.end()) {
      join_near_points(mesh, std::move(distinct), search, joined.leader);
    }
  }
  return joined;
}

}  // namespace surfheat
