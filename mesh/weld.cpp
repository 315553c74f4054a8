#include "mesh/weld.hpp"

#include "core/buckets.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {
namespace {

std::vector<double> point_values(const DataArray& array, const CleanMesh& clean) {
  const std::size_t width = array.components;
  std::vector<double> values(width * clean.mesh().points.size());
  std::vector<Index> seen(clean.mesh().points.size());
  for (Index vertex = 0; vertex < count_of(clean.vertex_of); ++vertex) {
    const Index joined = clean.vertex_of[vertex];
    if (joined == no_index || (++seen[joined] > 1 && is_integer(array.type))) {
      continue;
    }
    for (std::size_t k = 0; k < width; ++k) {
      double& mean = values[width * joined + k];
      mean += (array.values[width * vertex + k] - mean) / seen[joined];
    }
  }
  return values;
}

std::vector<double> cell_values(const DataArray& array, const CleanMesh& clean) {
  const std::ptrdiff_t width = array.components;
  std::vector<double> values;
  values.reserve(width * clean.source_triangle.size());
  for (const Index source : clean.source_triangle) {
    std::copy_n(array.values.begin() + width * source, width, std::back_inserter(values));
  }
  return values;
}

void weld_groups(Surface& surface, const CleanMesh& clean) {
  const Buckets<Index> pieces(surface.mesh.triangle_count(), [&](const auto& put) {
    for (Index triangle = 0; triangle < clean.mesh().triangle_count(); ++triangle) {
      put(clean.source_triangle[triangle], triangle);
    }
  });
  for (Group& group : surface.groups) {
    std::vector<Index> triangles;
    for (const Index source : group.triangles) {
      std::ranges::copy(pieces[source], std::back_inserter(triangles));
    }
    group.triangles = std::move(triangles);
    group.edges = clean_edges(group, clean);
  }
}

}  // namespace

void weld(Surface& surface, CleanMesh clean) {
  for (DataArray& array : surface.point_arrays) {
    array.values = point_values(array, clean);
  }
  for (DataArray& array : surface.cell_arrays) {
    array.values = cell_values(array, clean);
  }
  weld_groups(surface, clean);
  surface.mesh = std::move(clean.own_mesh);
}

std::vector<Edge> clean_edges(const Group& group, const CleanMesh& clean) {
  std::vector<Edge> edges;
  for (const auto& [from, to] : group.edges) {
    const Edge edge = undirected({clean.vertex_of[from], clean.vertex_of[to]});
    if (edge[0] != no_index && edge[0] != edge[1]) {
      edges.push_back(edge);
    }
  }
  return edges;
}

}  // namespace surfheat
