#include <algorithm>

#include "core/parallel_scan.hpp"
#include "core/parallel_sort.hpp"
#include "mesh/corner_sweep.hpp"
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
        voxels_(model.solid.voxels()) {
    const Vec3 spacing = cells_.tree.lattice().spacing();
    for (int axis = 0; axis < 3; ++axis) {
      widths_[axis] = domain_.metres() * cells_.volume(0) / (spacing[axis] * spacing[axis]);
    }
  }

  SolidNetwork run() && {
    model_.home_cells = tabulate(mesh_.vertex_count(), [&](Index vertex) {
      return cells_.tree[*cells_.tree.find({voxels_.faces.sites[vertex].voxel_inside()})];
    });
    const BoolArray has_node =
        use_.shared != nullptr ? use_.shared->has_node : use_.active_vertices(mesh_);
    number_nodes(model_, has_node, network_);
    vertices_ = indices_of(has_node);
    parallel_sort(vertices_, [&](Index a, Index b) { return node_at(a) < node_at(b); });
    tie_vertices();
    connect();
    colour();
    lend_volumes();
    // Voxels' rows are alike already, and read their neighbours fastest as they lie.
    network_.order = RowOrder(tabulate(network_.nodes, std::identity()));
    return std::move(network_);
  }

 private:
  Index node_at(Index site) const { return network_.node_of_site[site]; }
  Index node_of(Index cell) const { return node_at(mesh_.vertex_count() + cell); }
  Index home_of(Index tie) const { return model_.home_cells[vertices_[tie]]; }

  /// The first of the ties that share that one's voxel, and their end.
  std::pair<Index, Index> siblings_of(Index tie) const {
    std::pair<Index, Index> ends{tie, tie + 1};
    while (ends.first > 0 && home_of(ends.first - 1) == home_of(tie)) {
      --ends.first;
    }
    while (ends.second < count_of(vertices_) && home_of(ends.second) == home_of(tie)) {
      ++ends.second;
    }
    return ends;
  }

  void tie_vertices() {
    RawVector<Index> tie_at = filled(mesh_.points.size(), no_index);
    parallel_for(count_of(vertices_), [&](Index tie) { tie_at[vertices_[tie]] = tie; });
    RawVector<Vec3> facing = filled(vertices_.size(), Vec3{});
    CornerSweep(mesh_).for_each([&](Index vertex, Index triangle, int /*corner*/) {
      if (tie_at[vertex] != no_index) {
        facing[tie_at[vertex]] += area_vector(mesh_.corners(triangle)) / 3;
      }
    });
    ties_ =
        tabulate(vertices_.size(), [&](std::size_t i) { return tie_of(vertices_[i], facing[i]); });
  }

  /// `facing` is the vertex's area, along its normal.
  double tie_of(Index vertex, const Vec3& facing) const {
    const Site& face = voxels_.faces.sites[vertex];
    const double rod =
        widths_[face.axis] * model_.materials.along(model_.home_cells[vertex], face.axis);
    const ImageGrid& grid = cells_.tree.lattice();
    const Vec3 step = face.outward * grid.axes[face.axis];
    // The rods around a hub carry a held surface's heat already.
    if (voxels_.faces.is_hub[vertex] != 0) {
      return use_.fixed_by[vertex] != no_index ? 1e-3 * rod : 2 * rod;
    }
    const Vec3 normal = normalized(facing);
    const double moved = dot(normal, mesh_.points[vertex] - grid.position(face.point()));
    const double length = 0.5 + moved / std::max(dot(normal, step), 0.2 * norm(step));
    return rod / std::clamp(length, 0.15, 1.0);
  }

  /// A voxel's row has its neighbours, and then its vertices.
  void connect() {
    Mirrored<Index> lengths({}, network_.nodes);
    parallel_for(cells_.size(), [&](Index cell) {
      Index length = 0;
      cells_.for_each_neighbour(cell, [&](Index /*other*/, int /*side*/) { ++length; });
      lengths[node_of(cell)] = length;
    });
    parallel_for(count_of(vertices_), [&](Index tie) {
      lengths[node_at(vertices_[tie])] = 1;
      if (const auto [first, end] = siblings_of(tie); tie == first) {
        lengths[node_of(home_of(tie))] += end - first;
      }
    });
    PackedOperator& packed = network_.packed = operator_with_room(lengths);
    const auto link = [&](Index entry, Index other, double conductance) {
      packed.neighbours[entry] = other;
      packed.conductances[entry] = conductance;
    };
    const CellMaterials& materials = model_.materials;
    parallel_for(cells_.size(), [&](Index cell) {
      Index entry = packed.entry_of(node_of(cell), 0);
      cells_.for_each_neighbour(cell, [&](Index other, int side) {
        const double own = materials.along(cell, side / 2);
        const double far = materials.along(other, side / 2);
        link(entry, node_of(other), widths_[side / 2] * (2 * (own * far) / (own + far)));
        entry += slice_rows;
      });
    });
    parallel_for(count_of(vertices_), [&](Index tie) {
      const Index node = node_at(vertices_[tie]);
      const Index home = node_of(home_of(tie));
      link(packed.entry_of(node, 0), home, ties_[tie]);
      link(packed.entry_of(home, lengths[home] + tie - siblings_of(tie).second), node, ties_[tie]);
    });
  }

  void colour() {
    const auto colour_of = [&](Index cell) {
      const auto [i, j, k] = cells_.keys[cell].at;
      const auto parities = [](int x, int y, int z) { return x % 2 + y % 2 * 2 + z % 2 * 4; };
      return static_cast<std::uint8_t>(parities(i / 2, j / 2, k / 2) +
                                       8 * parities(i / 4, j / 4, k / 4));
    };
    RawVector<std::uint8_t>& colours = network_.colours;
    colours.resize(network_.nodes);
    parallel_for(cells_.size(), [&](Index cell) { colours[node_of(cell)] = colour_of(cell); });
    parallel_for(count_of(vertices_),
                 [&](Index tie) { colours[node_at(vertices_[tie])] = colour_of(home_of(tie)); });
  }

  /// A voxel keeps half of itself at least.
  void lend_volumes() {
    const double rate = vertices_.empty() ? 0 : fastest_surface_rate(model_);
    const double volume = std::pow(domain_.metres(), 3) * cells_.volume(0);
    network_.loans.resize(vertices_.size());
    parallel_for(count_of(vertices_), [&](Index i) {
      const Index cell = home_of(i);
      const Index node = node_at(vertices_[i]);
      const auto [first, end] = siblings_of(i);
      const double wanted = ties_[i] / rate / (model_.materials.capacities[cell] * volume);
      const double share = std::min(wanted, 0.5 / (end - first));
      network_.loans[i] = {cell, node, use_.volume_share(vertices_[i]) * share};
    });
  }

  const SurfaceUse& use_;
  SolidModel& model_;
  const Domain& domain_;
  const TriangleMesh& mesh_;
  const SolidCells& cells_;
  const VoxelSolid& voxels_;
  /// Of a voxel along each axis: its area over its length, in metres.
  Vec3 widths_;
  /// Those that have nodes, in their order, and their conductances to their voxels.
  std::vector<Index> vertices_;
  RawVector<double> ties_;
  SolidNetwork network_;
};

}  // namespace

SolidNetwork voxel_network(const SurfaceUse& use, SolidModel& model) {
  return VoxelLinker(use, model).run();
}

}  // namespace surfheat
