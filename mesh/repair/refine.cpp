#include "mesh/repair/refine.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "kernels/parallel.hpp"
#include "mesh/input_error.hpp"
#include "mesh/limits.hpp"
#include "mesh/memory.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/refined_data.hpp"
#include "mesh/repair/rounding.hpp"
#include "mesh/repair/subdivision.hpp"

namespace surfheat {
namespace {

/// Whether two items agree in every array. NaN agrees with NaN.
bool same_values(const std::vector<DataArray>& arrays, Index a, Index b) {
  return std::ranges::all_of(arrays, [&](const DataArray& array) {
    return std::ranges::equal(values_of(array, a), values_of(array, b), [](double x, double y) {
      return x == y || (std::isnan(x) && std::isnan(y));
    });
  });
}

/// The input's vertices that stay, and what stands for the others.
struct KeptVertices {
  std::vector<Index> input_vertex;
  std::vector<Index> of_input_vertex;
  /// The first one at each vertex of the clean mesh.
  std::vector<Index> of_clean_vertex;
};

KeptVertices keep_vertices(const Surface& surface, const CleanMesh& clean) {
  KeptVertices kept{{}, {}, std::vector(clean.mesh.points.size(), no_index)};
  std::vector<Index> next_at_point;
  for (Index vertex = 0; vertex < surface.mesh.vertex_count(); ++vertex) {
    Index alone = no_index;
    const Index joined = clean.vertex_of[vertex];
    Index* match = joined == no_index ? &alone : &kept.of_clean_vertex[joined];
    while (*match != no_index &&
           !same_values(surface.point_arrays, vertex, kept.input_vertex[*match])) {
      match = &next_at_point[*match];
    }
    const bool is_new = *match == no_index;
    if (is_new) {
      *match = count_of(kept.input_vertex);
    }
    kept.of_input_vertex.push_back(*match);
    if (is_new) {
      kept.input_vertex.push_back(vertex);
      next_at_point.push_back(no_index);
    }
  }
  return kept;
}

/// The clean mesh, on the kept vertices.
TriangleMesh coarse_mesh(const TriangleMesh& input, const CleanMesh& clean,
                         const KeptVertices& kept) {
  TriangleMesh mesh{{}, clean.mesh.triangles};
  for (const Index vertex : kept.input_vertex) {
    const Index joined = clean.vertex_of[vertex];
    mesh.points.push_back(joined == no_index ? input.points[vertex] : clean.mesh.points[joined]);
  }
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    for (int k = 0; k < 3; ++k) {
      Index& corner = mesh.triangles[triangle][k];
      const Index own = input.triangles[clean.source_triangle[triangle]][k];
      // The two differ where a T-junction was sealed.
      corner =
          clean.vertex_of[own] == corner ? kept.of_input_vertex[own] : kept.of_clean_vertex[corner];
    }
  });
  return mesh;
}

/// For each input triangle, the one that stands for it in the clean mesh: itself, unless it repeats
/// an earlier one.
std::vector<Index> first_copies(const TriangleMesh& input, const CleanMesh& clean) {
  std::vector<Index> first(input.triangles.size());
  std::iota(first.begin(), first.end(), 0);
  std::map<Triangle, Index> seen;
  for (Index triangle = 0; clean.repeated_triangles > 0 && triangle < count_of(first); ++triangle) {
    const auto [a, b, c] = input.triangles[triangle];
    Triangle joined{clean.vertex_of[a], clean.vertex_of[b], clean.vertex_of[c]};
    std::ranges::sort(joined);
    first[triangle] = seen.try_emplace(joined, triangle).first->second;
  }
  return first;
}

/// The arrays and groups on the coarse mesh. Group edges still name the input's vertices.
Surface coarse_data(const Surface& surface, const CleanMesh& clean, const KeptVertices& kept) {
  Surface coarse = surface;
  coarse.mesh = {};
  gather(coarse.point_arrays, kept.input_vertex);
  const std::vector<Index> first = first_copies(surface.mesh, clean);
  for (Group& group : coarse.groups) {
    for (Index& triangle : group.triangles) {
      triangle = first[triangle];
    }
  }
  inherit_triangle_data(coarse, surface.mesh.triangle_count(), clean.source_triangle);
  return coarse;
}

/// Triangles in the same groups get the same number.
std::vector<Index> group_combinations(const std::vector<Group>& groups, Index triangle_count) {
  std::vector<Index> combination(triangle_count);
  Index count = 1;
  for (const Group& group : groups) {
    std::map<Index, Index> with_group;
    for (const Index triangle : group.triangles) {
      const auto [place, is_new] = with_group.try_emplace(combination[triangle], count);
      count += is_new ? 1 : 0;
      combination[triangle] = place->second;
    }
  }
  return combination;
}

/// Flags the sides at which the groups or the cell values change.
Flags data_borders(const Surface& coarse, const EdgeRings& rings) {
  const std::vector<Index> combination = group_combinations(coarse.groups, rings.side_count() / 3);
  Flags is_border(rings.side_count());
  parallel_for(rings.side_count(), [&](Index side) {
    const Index other = rings.next(side) / 3;
    is_border[side] = combination[side / 3] != combination[other] ||
                      !same_values(coarse.cell_arrays, side / 3, other);
  });
  return is_border;
}

/// Renumbers the groups' edges for the coarse mesh, and makes them borders. An edge that lies on a
/// triangle takes that triangle's vertices, so that it is split with it.
void attach_group_edges(std::vector<Group>& groups, const CleanMesh& clean,
                        const KeptVertices& kept, const TriangleMesh& coarse, Flags& is_border) {
  std::map<Edge, std::vector<Edge*>> by_clean_ends;
  for (Group& group : groups) {
    for (Edge& edge : group.edges) {
      by_clean_ends[{clean.vertex_of[edge[0]], clean.vertex_of[edge[1]]}].push_back(&edge);
      edge = {kept.of_input_vertex[edge[0]], kept.of_input_vertex[edge[1]]};
    }
  }
  for (Index side = 0; side < 3 * coarse.triangle_count(); ++side) {
    const Edge joined = side_ends(clean.mesh.triangles, side);
    const Edge own = side_ends(coarse.triangles, side);
    for (const int from : {0, 1}) {
      const auto found = by_clean_ends.find({joined[from], joined[1 - from]});
      if (found != by_clean_ends.end()) {
        is_border[side] = true;
        for (Edge* const edge : found->second) {
          *edge = {own[from], own[1 - from]};
        }
      }
    }
  }
}

bool has_edge_longer_than(const TriangleMesh& mesh, double length) {
  const auto is_long = [&](Index triangle) {
    return std::ranges::max(side_lengths(mesh.corners(triangle))) > length;
  };
  return parallel_reduce(mesh.triangle_count(), false, is_long, std::logical_or<>{});
}

}  // namespace

Surface refine(const Surface& surface, double max_edge, std::optional<double> join_tolerance) {
  if (!(max_edge > 0)) {
    throw InputError(fmt::format("max_edge must be a positive length, not {}", max_edge));
  }
  if (!has_edge_longer_than(surface.mesh, max_edge)) {
    return surface;
  }
  const CleanMesh clean = clean_mesh(surface.mesh, join_tolerance);
  if (clean.mesh.triangles.empty()) {
    throw InputError("max_edge cannot refine a mesh in which no triangle has area");
  }
  const KeptVertices kept = keep_vertices(surface, clean);
  Surface refined = coarse_data(surface, clean, kept);
  EdgeRings rings(clean.mesh);
  TriangleMesh coarse = coarse_mesh(surface.mesh, clean, kept);
  Flags is_border = data_borders(refined, rings);
  attach_group_edges(refined.groups, clean, kept, coarse, is_border);
  // A vertex is off by much less than the most that two copies of it can differ.
  const FlatRegions regions =
      find_flat_regions(std::move(coarse), std::move(rings), std::move(is_border),
                        rounding_distance(surface.mesh) / 4, max_edge);

  const double estimate = estimate_triangle_count(regions, max_edge);
  if (estimate > limits::triangles) {
    throw InputError(fmt::format(
        "max_edge = {} would give about {:.1e} triangles, and the limit is {:.0e}; choose a longer "
        "edge, in the unit of the mesh's coordinates",
        max_edge, estimate, static_cast<double>(limits::triangles)));
  }
  constexpr double least_bytes_a_triangle = 80;
  require_memory(least_bytes_a_triangle * estimate,
                 fmt::format("refining to about {:.1e} triangles", estimate),
                 "choose a longer edge");
  Subdivision fine = subdivide(regions, max_edge);
  interpolate_point_arrays(refined.point_arrays, regions, fine);
  split_group_edges(refined.groups, fine);
  inherit_triangle_data(refined, clean.mesh.triangle_count(), fine.source);
  refined.mesh = std::move(fine.mesh);
  return refined;
}

}  // namespace surfheat
