#include "mesh/parts.hpp"

#include <algorithm>

#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/part_sums.hpp"

namespace surfheat {
namespace {

/// Numbers the flagged items from zero, in their order.
class Renumbering {
 public:
  explicit Renumbering(const Mirrored<Index>& before) : before_(before.host()) {}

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
  const RawVector<Index>& before_;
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

std::vector<double> part_areas(const TriangleMesh& mesh, const Parts& parts) {
  parts.of_vertex.host();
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
  const Mirrored<std::uint8_t> flags =
      tabulate(keep.size(), [&](std::size_t i) { return static_cast<std::uint8_t>(keep[i]); });
  const KeptMesh kept = kept_part(Processor{}, surface.mesh, flags);
  surface.mesh = kept.mesh.to_host();
  const Renumbering new_vertex(kept.vertices_before);
  const Renumbering new_triangle(kept.triangles_before);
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
