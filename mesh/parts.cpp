#include "mesh/parts.hpp"

#include <algorithm>

#include "core/parallel_sets.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/part_sums.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// Numbers the flagged items from zero, in their order.
class Renumbering {
 public:
  explicit Renumbering(const BoolArray& kept)
      : before_(prefix_sums<Index>(kept.size(), [&](std::size_t item) { return kept[item]; })) {}

  Index count() const { return before_.back(); }

  /// `no_index` for an item that is dropped.
  Index operator[](Index item) const {
    return before_[item + 1] > before_[item] ? before_[item] : no_index;
  }

  /// Keeps the values of the flagged items, which have `components` each.
  template <class Value>
  void apply(std::vector<Value>& values, std::size_t components = 1) const {
    std::vector<Value> kept(count() * components);
    parallel_for(count_of(before_) - 1, [&](Index item) {
      if (const Index place = (*this)[item]; place != no_index) {
        for (std::size_t k = 0; k < components; ++k) {
          kept[place * components + k] = values[item * components + k];
        }
      }
    });
    values = std::move(kept);
  }

 private:
  RawVector<Index> before_;
};

void renumber_group(Group& group, const Renumbering& new_vertex, const Renumbering& new_triangle) {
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

Parts find_parts(const TriangleMesh& mesh, std::span<const Edge> ties) {
  ConcurrentSets sets(mesh.vertex_count());
  parallel_for(ties.size(), [&](std::size_t i) { sets.merge(ties[i][0], ties[i][1]); });
  BoolArray used(mesh.points.size());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    sets.merge(a, b);
    sets.merge(a, c);
    // The lowest vertex of a part is the lowest of some triangle, and the others are not asked for.
    set_shared(used[std::min({a, b, c})]);
  });
  const Renumbering part_led_by(bools_where(mesh.vertex_count(), [&](Index vertex) {
    return used[vertex] && sets.find(vertex) == vertex;
  }));
  Parts parts{part_led_by.count(), std::vector<Index>(mesh.points.size())};
  parallel_for(mesh.vertex_count(),
               [&](Index vertex) { parts.of_vertex[vertex] = part_led_by[sets.find(vertex)]; });
  return parts;
}

std::vector<double> part_areas(const TriangleMesh& mesh, const Parts& parts) {
  return sum_by_part<double>(
      parts.count, mesh.triangle_count(),
      [&](Index triangle) { return parts.of(mesh.triangles[triangle]); },
      [&](Index triangle, double& area) { area += triangle_area(mesh.corners(triangle)); });
}

Index largest_part(const std::vector<double>& areas) {
  // Equal parts may be summed in different orders, and rounding must not choose between them.
  const double enough = areas.empty() ? 0 : (1 - 1e-12) * std::ranges::max(areas);
  return static_cast<Index>(
      std::ranges::find_if(areas, [&](double area) { return !(area < enough); }) - areas.begin());
}

Surface keep_triangles(Surface surface, const BoolArray& keep) {
  TriangleMesh& mesh = surface.mesh;
  const Renumbering new_vertex(corners_of(mesh, keep));
  const Renumbering new_triangle(keep);
  new_vertex.apply(mesh.points);
  new_triangle.apply(mesh.triangles);
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    mesh.triangles[triangle] = {new_vertex[a], new_vertex[b], new_vertex[c]};
  });
  for (DataArray& array : surface.point_arrays) {
    new_vertex.apply(array.values, array.components);
  }
  for (DataArray& array : surface.cell_arrays) {
    new_triangle.apply(array.values, array.components);
  }
  for (Group& group : surface.groups) {
    renumber_group(group, new_vertex, new_triangle);
  }
  return surface;
}

}  // namespace surfheat
