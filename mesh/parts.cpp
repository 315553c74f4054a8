#include "mesh/parts.hpp"

#include <algorithm>

#include "mesh/measures.hpp"

namespace surfheat {
namespace {

/// Each kept item's new index, and `no_index` for the rest.
std::vector<Index> renumber(const std::vector<bool>& keep) {
  std::vector<Index> renumbered(keep.size(), no_index);
  Index next = 0;
  for (std::size_t i = 0; i < keep.size(); ++i) {
    if (keep[i]) {
      renumbered[i] = next++;
    }
  }
  return renumbered;
}

template <class Item>
void erase_dropped(std::vector<Item>& items, const std::vector<bool>& keep, int components = 1) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (keep[i / components]) {
      items[kept++] = items[i];
    }
  }
  items.resize(kept);
}

void renumber_group(Group& group, const std::vector<Index>& new_vertex,
                    const std::vector<Index>& new_triangle) {
  for (Index& triangle : group.triangles) {
    triangle = new_triangle[triangle];
  }
  std::erase(group.triangles, no_index);
  for (Edge& edge : group.edges) {
    edge = {new_vertex[edge[0]], new_vertex[edge[1]]};
  }
  std::erase_if(group.edges,
                [](const Edge& edge) { return edge[0] == no_index || edge[1] == no_index; });
}

}  // namespace

Parts find_parts(const TriangleMesh& mesh) {
  DisjointSets sets(mesh.vertex_count());
  std::vector<bool> used(mesh.points.size());
  for (const Triangle& triangle : mesh.triangles) {
    for (const Index vertex : triangle) {
      used[vertex] = true;
      sets.merge(triangle[0], vertex);
    }
  }
  Parts parts{0, std::vector<Index>(mesh.points.size(), no_index)};
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (used[vertex]) {
      const Index lowest = sets.find(vertex);
      parts.of_vertex[vertex] = lowest == vertex ? parts.count++ : parts.of_vertex[lowest];
    }
  }
  return parts;
}

std::vector<double> part_areas(const TriangleMesh& mesh, const Parts& parts) {
  std::vector<double> areas(parts.count);
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    areas[parts.of(mesh.triangles[triangle])] += triangle_area(mesh.corners(triangle));
  }
  return areas;
}

Index largest_part(const TriangleMesh& mesh, const Parts& parts) {
  const std::vector<double> areas = part_areas(mesh, parts);
  return static_cast<Index>(std::ranges::max_element(areas) - areas.begin());
}

Surface keep_triangles(const Surface& surface, const std::vector<bool>& keep) {
  Surface kept = surface;
  erase_dropped(kept.mesh.triangles, keep);
  std::vector<bool> used(surface.mesh.points.size());
  for (const Triangle& triangle : kept.mesh.triangles) {
    for (const Index vertex : triangle) {
      used[vertex] = true;
    }
  }
  erase_dropped(kept.mesh.points, used);

  const std::vector<Index> new_vertex = renumber(used);
  const std::vector<Index> new_triangle = renumber(keep);
  for (Triangle& triangle : kept.mesh.triangles) {
    triangle = {new_vertex[triangle[0]], new_vertex[triangle[1]], new_vertex[triangle[2]]};
  }
  for (DataArray& array : kept.point_arrays) {
    erase_dropped(array.values, used, array.components);
  }
  for (DataArray& array : kept.cell_arrays) {
    erase_dropped(array.values, keep, array.components);
  }
  for (Group& group : kept.groups) {
    renumber_group(group, new_vertex, new_triangle);
  }
  return kept;
}

}  // namespace surfheat
