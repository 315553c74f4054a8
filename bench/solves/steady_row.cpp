#include <algorithm>

#include "bench/solves/direct_route.hpp"
#include "core/parallel.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"

namespace surfheat::bench {
namespace {

/// The lowest twentieth of the mesh's height.
region::Box base_of(const TriangleMesh& mesh) {
  const Bounds bounds = bounds_of(mesh);
  region::Box box{bounds.min - bounds.size(), bounds.max + bounds.size()};
  box.max.z = bounds.min.z + bounds.size().z / 20;
  return box;
}

/// As in surfheat, flips spare the edges between fixed vertices, so both solve the same equations.
CotangentOperator assemble(const TriangleMesh& mesh, const std::vector<bool>& is_fixed) {
  const FlipRules rules{.uninsulated = is_fixed, .fixed = is_fixed};
  return cotangent_operator(mesh.vertex_count(), intrinsic_delaunay(mesh, rules).triangles);
}

/// The heat that each free vertex gains, from a source of one per unit of area and by conduction.
std::vector<double> imbalance(const CotangentOperator& cotangent, const std::vector<bool>& is_fixed,
                              const std::vector<double>& field) {
  std::vector<double> gains(field.size());
  parallel_for(count_of(field), [&](Index i) {
    if (!is_fixed[i]) {
      gains[i] = cotangent.area[i];
      for (const auto& [j, weight] : cotangent.neighbours[i]) {
        gains[i] += weight * (field[j] - field[i]);
      }
    }
  });
  return gains;
}

void compare_steady_on(const Specimen& specimen, Workbench& bench) {
  const TriangleMesh& mesh = specimen.surface.mesh;
  const region::Box base = base_of(mesh);
  std::vector<bool> is_fixed(mesh.points.size());
  std::transform(mesh.points.begin(), mesh.points.end(), is_fixed.begin(),
                 [&](const Vec3& point) { return point.z <= base.max.z; });
  const CotangentOperator cotangent = assemble(mesh, is_fixed);
  const std::vector<double> source =
      imbalance(cotangent, is_fixed, std::vector<double>(is_fixed.size()));

  Reference refined;
  const DirectRoute route{
      .assemble = [&] { return system_matrix(assemble(mesh, is_fixed), 0, 1, is_fixed); },
      .solve =
          [&](Cholesky& factored) {
            std::vector<double> field = source;
            factored.solve(field);
            return field;
          },
      // One pass of iterative refinement, whose residual does not come from the factored matrix.
      .inspect =
          [&](Cholesky& factored, const std::vector<double>& field) {
            refined.field = imbalance(cotangent, is_fixed, field);
            factored.solve(refined.field);
            std::ranges::transform(field, refined.field, refined.field.begin(), std::plus{});
            refined.span = std::ranges::max(refined.field);
          }};
  std::vector<Solution> baselines = time_direct_route(route, bench.options);

  // As a label, the base holds those very vertices, and has no outline between them.
  const auto in_base = [&](std::span<const Vec3> points) {
    std::vector<double> inside(points.size());
    parallel_for(points.size(),
                 [&](std::size_t i) { inside[i] = points[i].z <= base.max.z ? 1 : 0; });
    return inside;
  };
  const Problem problem{.material = unit_diffusivity(specimen),
                        .regions = {{"base", region::InImage{{in_base}}}},
                        .conditions = {{"base", ConditionType::fixed, "base", 0},
                                       {"source", ConditionType::rate, region::all, 1}},
                        .time = {.frame_times = {0}, .steady = true}};
  compare_with_surfheat(bench, "a fixed base and an even source", specimen, problem,
                        std::move(baselines), refined, {.cuda = 40});
}

}  // namespace

void run_steady_row(Workbench& bench) {
  for (const double vertices : bench.surfaces.sizes({1e6})) {
    compare_steady_on(bench.surfaces.with_at_least(vertices), bench);
  }
}

}  // namespace surfheat::bench
