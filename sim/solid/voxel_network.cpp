#include <algorithm>

#include "core/parallel_scan.hpp"
#include "mesh/repair/triangles.hpp"
#include "sim/solid/solid_network.hpp"

namespace surfheat {
namespace {

/// A vertex is tied to its own voxel alone, by a rod along the grid that ends on the smoothed
/// surface: the symmetric form of Shortley and Weller's method.
class VoxelLinker {
 public:
  VoxelLinker(const SurfaceUse& use, SolidModel& model)
      : use_(use),
        model_(model),
        domain_(model.solid.domain()),
        mesh_(domain_.mesh()),
        cells_(model.solid.cells()),
        voxels_(model.solid.voxels()),
        source_(mesh_.points.size()) {
    const Vec3 spacing = cells_.tree.lattice().spacing();
    for (int axis = 0; axis < 3; ++axis) {
      widths_[axis] = domain_.metres() * cells_.volume(0) / (spacing[axis] * spacing[axis]);
    }
    parallel_for(count_of(voxels_.faces.sites), [&](Index vertex) {
      if (const Index unknown = domain_.clean().vertex_of[vertex]; unknown != no_index) {
        source_[unknown] = vertex;
      }
    });
  }

  SolidNetwork run() && {
    model_.home_cells = tabulate(mesh_.vertex_count(), [&](Index vertex) {
      return cells_.tree[*cells_.tree.find({voxels_.faces.sites[source_[vertex]].voxel_inside()})];
    });
    BoolArray has_node = corners_of(
        mesh_, bools_where(mesh_.triangle_count(), [&](Index i) { return use_.fluxes[i] > 0; }));
    parallel_for(mesh_.vertex_count(), [&](Index vertex) {
      has_node[vertex] = has_node[vertex] || use_.fixed_by[vertex] != no_index;
    });
    number_nodes(model_, has_node, network_);
    vertices_ = indices_of(has_node);
    tie_vertices(has_node);
    connect();
    lend_volumes();
    return std::move(network_);
  }

 private:
  void tie_vertices(const BoolArray& has_node) {
    const auto places =
        prefix_sums<Index>(mesh_.vertex_count(), [&](Index i) { return has_node[i]; });
    const Buckets<Index> around(count_of(vertices_), mesh_.triangle_count(),
                                [&](Index triangle, const auto& put) {
                                  for (const Index vertex : mesh_.triangles[triangle]) {
                                    if (has_node[vertex]) {
                                      put(places[vertex], triangle);
                                    }
                                  }
                                });
    ties_ = tabulate(count_of(vertices_), [&](Index i) {
      Vec3 facing;
      for (const Index triangle : around[i]) {
        facing += area_vector(mesh_.corners(triangle)) / 3;
      }
      return tie_of(vertices_[i], facing);
    });
  }

  /// `facing` is the vertex's area, along its normal.
  double tie_of(Index vertex, const Vec3& facing) const {
    const Site& face = voxels_.faces.sites[source_[vertex]];
    const double rod =
        widths_[face.axis] * model_.materials.along(model_.home_cells[vertex], face.axis);
    const ImageGrid& grid = cells_.tree.lattice();
    const Vec3 step = face.outward * grid.axes[face.axis];
    // The rods around a hub carry a held surface's heat already.
    if (voxels_.faces.is_hub[source_[vertex]] != 0) {
      return use_.fixed_by[vertex] != no_index ? 1e-3 * rod : 2 * rod;
    }
    const Vec3 normal = normalized(facing);
    const double moved = dot(normal, mesh_.points[vertex] - grid.position(face.point()));
    const double length = 0.5 + moved / std::max(dot(normal, step), 0.2 * norm(step));
    return rod / std::clamp(length, 0.15, 1.0);
  }

  void connect() {
    const Buckets<Index> ties_of_cell(
        cells_.size(), count_of(vertices_),
        [&](Index i, const auto& put) { put(model_.home_cells[vertices_[i]], i); });
    const Index* const node_of_cell = network_.node_of_site.data() + mesh_.vertex_count();
    RawVector<std::uint8_t> sizes = filled(network_.nodes, std::uint8_t{1});
    parallel_for(cells_.size(), [&](Index cell) {
      std::size_t size = ties_of_cell[cell].size();
      cells_.for_each_neighbour(cell, [&](Index /*other*/, int /*side*/) { ++size; });
      sizes[node_of_cell[cell]] = static_cast<std::uint8_t>(size);
    });
    Buckets<Neighbour>& links = network_.conductances;
    links = Buckets<Neighbour>::with_sizes(network_.nodes, [&](Index node) { return sizes[node]; });
    const CellMaterials& materials = model_.materials;
    parallel_for(cells_.size(), [&](Index cell) {
      auto next = links[node_of_cell[cell]].begin();
      cells_.for_each_neighbour(cell, [&](Index other, int side) {
        const double own = materials.along(cell, side / 2);
        const double far = materials.along(other, side / 2);
        *next++ = {node_of_cell[other], widths_[side / 2] * (2 * (own * far) / (own + far))};
      });
      for (const Index i : ties_of_cell[cell]) {
        const Index node = network_.node_of_site[vertices_[i]];
        *next++ = {node, ties_[i]};
        links[node][0] = {node_of_cell[cell], ties_[i]};
      }
    });
  }

  /// A voxel keeps half of itself at least. A held vertex takes no step, and so needs next to
  /// nothing.
  void lend_volumes() {
    const double rate = vertices_.empty() ? 0 : fastest_surface_rate(model_);
    const double volume = std::pow(domain_.metres(), 3) * cells_.volume(0);
    network_.loans.resize(vertices_.size());
    parallel_for(vertices_.size(), [&](std::size_t i) {
      const Index cell = model_.home_cells[vertices_[i]];
      const Index node = network_.node_of_site[vertices_[i]];
      const auto siblings = std::ranges::count_if(
          network_.conductances[network_.node_of_site[model_.solid.site_of(cell)]],
          [&](const Neighbour& each) { return network_.conductances[each.vertex].size() == 1; });
      const double wanted = ties_[i] / rate / (model_.materials.capacities[cell] * volume);
      const double share = std::min(wanted, 0.5 / static_cast<double>(siblings));
      network_.loans[i] = {cell, node,
                           use_.fixed_by[vertices_[i]] != no_index ? 1e-4 * share : share};
    });
  }

  const SurfaceUse& use_;
  SolidModel& model_;
  const Domain& domain_;
  const TriangleMesh& mesh_;
  const SolidCells& cells_;
  const VoxelSolid& voxels_;
  /// For each unknown, its vertex as the mask gave it.
  RawVector<Index> source_;
  /// Of a voxel along each axis: its area over its length, in metres.
  Vec3 widths_;
  /// Those that have nodes, and their conductances to their voxels.
  std::vector<Index> vertices_;
  RawVector<double> ties_;
  SolidNetwork network_;
};

}  // namespace

SolidNetwork voxel_network(const SurfaceUse& use, SolidModel& model) {
  return VoxelLinker(use, model).run();
}

}  // namespace surfheat
