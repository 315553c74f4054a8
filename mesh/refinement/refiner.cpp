#include "mesh/refinement/refiner.hpp"

#include <map>

#include "core/errors.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/groups.hpp"
#include "mesh/refinement/refined_data.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/rounding.hpp"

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

/// `first_at` becomes the first vertex at each vertex of the clean mesh.
std::vector<Index> find_stand_ins(const Surface& surface, const CleanMesh& clean,
                                  std::vector<Index>& first_at) {
  std::vector<Index> stand_ins = all_indices(surface.mesh.vertex_count());
  std::vector<Index> next_at_point(stand_ins.size(), no_index);
  first_at.assign(clean.mesh().points.size(), no_index);
  for (Index vertex = 0; vertex < count_of(stand_ins); ++vertex) {
    if (const Index joined = clean.vertex_of[vertex]; joined != no_index) {
      Index* match = &first_at[joined];
      while (*match != no_index && !same_values(surface.point_arrays, vertex, *match)) {
        match = &next_at_point[*match];
      }
      stand_ins[vertex] = *match = *match == no_index ? vertex : *match;
    }
  }
  return stand_ins;
}

/// Leaves one of each set of coincident triangles in `clean`, and returns the sources of all.
Buckets<Index> merge_sheets(CleanMesh& clean) {
  const std::vector<Index> first = first_sheets(clean);
  const RawVector<Index> place =
      prefix_sums<Index>(count_of(first), [&](Index i) { return first[i] == i; });
  Buckets<Index> sheets(place.back(), [&](const auto& put) {
    for (Index i = 0; i < count_of(first); ++i) {
      put(place[first[i]], clean.source_triangle[i]);
    }
  });
  for (Index i = 0; i < count_of(first); ++i) {
    if (first[i] == i) {
      clean.own_mesh.triangles[place[i]] = clean.own_mesh.triangles[i];
      clean.source_triangle[place[i]] = clean.source_triangle[i];
    }
  }
  clean.own_mesh.triangles.resize(place.back());
  clean.source_triangle.resize(place.back());
  return sheets;
}

/// The clean mesh, on the input's vertices.
TriangleMesh facets_of(const TriangleMesh& input, const CleanMesh& clean,
                       const std::vector<Index>& stand_ins, const std::vector<Index>& first_at) {
  TriangleMesh mesh{input.points, clean.mesh().triangles};
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    if (const Index joined = clean.vertex_of[vertex]; joined != no_index) {
      mesh.points[vertex] = clean.mesh().points[joined];
    }
  });
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    for (int k = 0; k < 3; ++k) {
      Index& corner = mesh.triangles[triangle][k];
      const Index own = input.triangles[clean.source_triangle[triangle]][k];
      // The two differ where a T-junction was sealed.
      corner = clean.vertex_of[own] == corner ? stand_ins[own] : first_at[corner];
    }
  });
  return mesh;
}

/// Marks the sides at which the groups, the cell values or the sheets change.
BoolArray data_borders(const Surface& surface, const Buckets<Index>& sheets,
                       const EdgeRings& rings) {
  const std::vector<Index> combination = group_combinations(surface);
  const auto is_alike = [&](Index a, Index b) {
    return combination[a] == combination[b] && same_values(surface.cell_arrays, a, b);
  };
  return bools_where(rings.side_count(), [&](Index side) {
    return !std::ranges::is_permutation(sheets[side / 3], sheets[rings.next(side) / 3], is_alike);
  });
}

/// Makes the groups' edges borders. An edge that lies on a facet takes that facet's vertices, so
/// that it is split with it.
void attach_group_edges(std::vector<Group>& groups, const CleanMesh& clean,
                        const std::vector<Index>& stand_ins, const TriangleMesh& facets,
                        BoolArray& is_border) {
  std::map<Edge, std::vector<Edge*>> by_clean_ends;
  for (Group& group : groups) {
    for (Edge& edge : group.edges) {
      by_clean_ends[{clean.vertex_of[edge[0]], clean.vertex_of[edge[1]]}].push_back(&edge);
      edge = {stand_ins[edge[0]], stand_ins[edge[1]]};
    }
  }
  for (Index side = 0; side < 3 * facets.triangle_count(); ++side) {
    const Edge joined = side_ends(clean.mesh().triangles, side);
    const Edge own = side_ends(facets.triangles, side);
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

}  // namespace

Refiner::Refiner(const Surface& surface, std::optional<double> join_tolerance, double edge,
                 double sag)
    : surface_(surface), groups_(surface.groups) {
  CleanMesh clean = clean_mesh(surface, join_tolerance);
  if (clean.mesh().triangles.empty()) {
    throw BadInput("a mesh in which no triangle has area cannot be refined");
  }
  sheets_ = merge_sheets(clean);
  std::vector<Index> first_at;
  stand_ins_ = find_stand_ins(surface, clean, first_at);
  TriangleMesh facets = facets_of(surface.mesh, clean, stand_ins_, first_at);
  EdgeRings rings(clean.mesh());
  BoolArray is_border = data_borders(surface, sheets_, rings);
  attach_group_edges(groups_, clean, stand_ins_, facets, is_border);
  // A vertex is off by much less than the most that two copies of it can differ.
  const Leeway leeway{rounding_distance(surface.mesh) / 4, edge, sag};
  mesh_.emplace(find_faces(std::move(facets), std::move(rings), std::move(is_border), leeway));
}

Surface Refiner::surface() const {
  Surface refined = surface_;
  refined.joints.is_welded = true;
  refined.groups = groups_;
  refined.mesh = mesh_->mesh();
  interpolate_point_arrays(refined.point_arrays, *mesh_);
  split_group_edges(refined.groups, mesh_->splits());

  const std::vector<Index>& facets = mesh_->sources();
  std::vector<Index> sources(facets.size());
  for (std::size_t triangle = 0; triangle < facets.size(); ++triangle) {
    sources[triangle] = sheets_[facets[triangle]].front();
    for (const Index sheet : sheets_[facets[triangle]].subspan(1)) {
      refined.mesh.triangles.push_back(refined.mesh.triangles[triangle]);
      sources.push_back(sheet);
    }
  }
  inherit_triangle_data(refined, surface_.mesh.triangle_count(), sources);
  return refined;
}

}  // namespace surfheat
