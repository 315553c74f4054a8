#include "sim/solid/solid_network.hpp"

#include <algorithm>

#include "core/parallel_scan.hpp"
#include "sim/extremes.hpp"

namespace surfheat {

BoolArray SurfaceUse::active_vertices(const TriangleMesh& mesh) const {
  BoolArray is_active(mesh.points.size());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    for (int k = 0; k < 3 && fluxes[triangle] > 0; ++k) {
      set_shared(is_active[mesh.triangles[triangle][k]]);
    }
  });
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    is_active[vertex] = is_active[vertex] || fixed_by[vertex] != no_index;
  });
  return is_active;
}

// A held vertex takes no step, and so needs next to nothing.
double SurfaceUse::volume_share(Index vertex) const {
  return fixed_by[vertex] != no_index && !(shared != nullptr && shared->lends_to_fixed) ? 1e-4 : 1;
}

void number_nodes(const SolidModel& model, const BoolArray& has_node, SolidNetwork& network) {
  constexpr Index run = 4096;
  const Index cells = model.solid.cells().size();
  const Index vertices = count_of(has_node);
  const Buckets<Index> vertices_in(cells / run + 1, vertices, [&](Index vertex, const auto& put) {
    if (has_node[vertex]) {
      put(model.home_cells[vertex] / run, vertex);
    }
  });
  const auto before =
      prefix_sums<Index>(vertices_in.key_count(), [&](Index i) { return vertices_in[i].size(); });
  network.nodes = cells + before.back();
  std::vector<Index>& nodes = network.node_of_site;
  nodes.resize(vertices + cells);
  parallel_for(cells, [&](Index cell) { nodes[vertices + cell] = cell + before[cell / run]; });
  parallel_for(vertices,
               [&](Index vertex) { nodes[vertex] = nodes[vertices + model.home_cells[vertex]]; });
  const auto number_run = [&](Index i) {
    std::vector<Index> own(vertices_in[i].begin(), vertices_in[i].end());
    std::ranges::stable_sort(own, {}, [&](Index vertex) { return model.home_cells[vertex]; });
    for (Index node = std::min((i + 1) * run, cells) + before[i]; const Index vertex : own) {
      nodes[vertex] = node++;
    }
  };
  parallel_for(vertices_in.key_count(), number_run, 4);
}

double fastest_surface_rate(const SolidModel& model) {
  const SolidCells& cells = model.solid.cells();
  const Vec3 spacing = model.solid.domain().metres() * cells.tree.lattice().spacing();
  const auto rate_of = [&](Index cell) {
    double rate = 0;
    for (int axis = 0; axis < 3; ++axis) {
      rate += model.materials.along(cell, axis) / (spacing[axis] * spacing[axis]);
    }
    return 4 * rate /
           (model.materials.capacities[cell] *
            (cells.are_voxels() ? 1 : std::pow(cells.keys[cell].size(), 2)));
  };
  return extremes_over(cells.size(), rate_of).highest;
}

}  // namespace surfheat
