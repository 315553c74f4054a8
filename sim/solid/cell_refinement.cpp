#include "sim/solid/cell_refinement.hpp"

#include <algorithm>

#include "mesh/repair/triangles.hpp"
#include "mesh/solid/lattice.hpp"
#include "sim/extremes.hpp"
#include "sim/regions/names.hpp"
#include "sim/schedule.hpp"
#include "sim/solid/cell_materials.hpp"

namespace surfheat {
namespace {

/// The values that hold in the volume.
std::vector<const Value*> values_inside(const Problem& problem) {
  std::vector<const Value*> values;
  for_each_value(problem, [&](const Value& value) { values.push_back(&value); });
  for (const Condition& condition : problem.conditions) {
    if (!acts_inside(condition)) {
      std::erase(values, &condition.value);
      std::erase(values, &condition.ambient);
    }
  }
  return values;
}

/// Halving divides an error by four, so a cell that is only a little too large stays.
int halvings_for(double width, double size) {
  constexpr double leeway = 1.1;
  return size * leeway < width
             ? std::min(static_cast<int>(std::ceil(std::log2(width / size / leeway))), 2)
             : 0;
}

/// A spot is resolved once no cell spans much of its height.
void find_narrow(const SolidDomain& solid, const Quadrature& formula, double time,
                 std::vector<double>& sizes) {
  const SolidCells& cells = solid.cells();
  const auto outlook = [&](const LatticeBox& box) {
    return formula.within(box_around(box.bounds(), {time, time}));
  };
  const LatticeBox whole(cells.tree,
                         {{0, 0, 0},
                          {1.0 * cells.tree.lattice().size[0], 1.0 * cells.tree.lattice().size[1],
                           1.0 * cells.tree.lattice().size[2]}});
  const Enclosure all = outlook(whole).range;
  if (!std::isfinite(all.high - all.low) || all.is_point()) {
    return;
  }
  const std::vector<Index> steep = solid.cells_where([&](const LatticeBox& box, Index /*body*/) {
    const Enclosure range = outlook(box).range;
    return range.high - range.low > 0.4 * (all.high - all.low);
  });
  // A jump is steep in cells of any size, and so is resolved once it crosses many.
  for (const Index cell : std::span(steep).first(steep.size() < 300 ? steep.size() : 0)) {
    sizes[cell] = cells.width(cell) / (steep.size() < 30 ? 4 : 2);
  }
}

}  // namespace

bool keeps_voxels(const VoxelSolid& voxels, const Problem& problem) {
  const auto& [u, v, w] = voxels.mask.grid.axes;
  const auto is_across = [](const Vec3& a, const Vec3& b) {
    return std::abs(dot(normalized(a), normalized(b))) < 2e-3;
  };
  const auto is_along_an_axis = [&](const Vec3& direction) {
    return std::ranges::count_if(voxels.mask.grid.axes,
                                 [&](const Vec3& axis) { return is_across(axis, direction); }) == 2;
  };
  return !problem.cell_size && !voxels.faces.sites.empty() && is_across(u, v) && is_across(v, w) &&
         is_across(w, u) &&
         std::ranges::all_of(axes_of_conduction(problem.all_materials()), is_along_an_axis);
}

CellTree first_tree(const TriangleMesh& mesh, const Problem& problem, const VoxelSolid* voxels) {
  double finest =
      voxels != nullptr ? std::cbrt(std::abs(voxels->mask.grid.signed_voxel_volume())) : HUGE_VAL;
  for (const Value* value : values_inside(problem)) {
    if (const auto* field = std::get_if<SampledField>(&value->source)) {
      finest = std::min(finest, field->spacing);
    }
  }
  const std::vector<Vec3> axes = axes_of_conduction(problem.all_materials());
  return blame(problem.cell_size ? "geometry.cell_size" : "geometry.file",
               [&] { return CellTree(lattice_around(mesh, axes, problem.cell_size, finest)); });
}

std::vector<double> edges_for_tree(const TriangleMesh& mesh, const CellTree& tree) {
  // In cells. A vertex then stands for about one, and no row grows long.
  constexpr double longest_edge = 1.5;
  const RawVector<int> levels = deepest_levels(tree, placed_in(tree, mesh));
  std::vector<double> edges;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const double wanted =
        std::ldexp(longest_edge * norm(tree.lattice().axes[0]), -levels[triangle]);
    if (const double longest = longest_side(mesh.corners(triangle)); longest > 1.001 * wanted) {
      edges.resize(mesh.points.size(), HUGE_VAL);
      for (const Index vertex : mesh.triangles[triangle]) {
        edges[vertex] =
            std::min(edges[vertex], levels[triangle] == 0 ? wanted : std::max(wanted, longest / 2));
      }
    }
  }
  return edges;
}

std::vector<double> cells_to_resolve(const SolidDomain& solid, const Problem& problem) {
  const SolidCells& cells = solid.cells();
  std::vector<double> sizes(cells.keys.size(), HUGE_VAL);
  for (const std::string& name : region::names_of_volumes(problem)) {
    const CellRegion& region = solid.region(name);
    if (region.crossed.size() < 100 && std::ranges::count(region.shares, 1.0F) < 8) {
      for (const Index cell : region.crossed) {
        sizes[cell] = cells.width(cell) / 4;
      }
    }
  }
  for (const Value* value : values_inside(problem)) {
    const auto* expression = value->formula();
    if (expression == nullptr) {
      continue;
    }
    // What moves is looked for all along its way.
    const Factors factors = factors_of(FormulaTree(expression->code()));
    const Quadrature formula(factors.is_separable ? factors.of_place : expression->code());
    const int looks = formula.uses(set_of(Variable::time)) ? 500 : 1;
    for (int look = 0; look < looks && formula.uses(position_variables) &&
                       !formula.uses(set_of(Variable::temperature));
         ++look) {
      find_narrow(solid, formula, uneven_time(problem.time.frame_times.back(), look), sizes);
    }
  }
  return std::ranges::min(sizes) < HUGE_VAL ? sizes : std::vector<double>();
}

double unknowns_added_by(const SolidDomain& solid, const std::vector<double>& sizes) {
  const SolidCells& cells = solid.cells();
  return parallel_sum(cells.size(), [&](Index cell) {
    const int halvings = halvings_for(cells.width(cell), sizes[cell]);
    const CellShape& shape = cells.shape(cell);
    return shape.share * ((1 << 3 * halvings) - 1) +
           (shape.is_cut ? 1.5 * ((1 << 2 * halvings) - 1) : 0);
  });
}

std::optional<CellTree> split_cells(const SolidDomain& solid, const std::vector<double>& sizes,
                                    double least_width) {
  const SolidCells& cells = solid.cells();
  std::optional<CellTree> tree;
  for (Index cell = 0; cell < cells.size(); ++cell) {
    const CellKey& key = cells.keys[cell];
    const int halvings = halvings_for(cells.width(cell), std::max(sizes[cell], least_width));
    if (halvings == 0 || key.level + halvings > CellTree::deepest_level) {
      continue;
    }
    (tree ? *tree : tree.emplace(cells.tree)).split(key);
    for (int octant = 0; halvings > 1 && octant < 8; ++octant) {
      tree->split(key.child(octant));
    }
  }
  return tree;
}

}  // namespace surfheat
