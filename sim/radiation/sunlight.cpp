#include "sim/radiation/sunlight.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mesh/repair/triangles.hpp"
#include "mesh/sides.hpp"
#include "sim/assembly/values.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

void add_shadow_samples(const SceneCover& cover, const PackedExchange& exchange, bool moves,
                        double effort, PackedSun& sun) {
  const TriangleMesh& mesh = cover.domain.mesh();
  // A refined mesh may cut corners off the given one, and would lie in its shadow there.
  const bool is_given = cover.is_given && mesh.triangles.size() ==
                                              cover.scene.traced().sheets().mesh.triangles.size();
  sun.tree = is_given ? cover.scene.traced().tree()
                      : std::make_shared<const rays::RayTree>(rays::build_ray_tree(
                            mesh.triangle_count(), [&](Index i) { return mesh.corners(i); }));
  sun.corners = tabulate(3 * mesh.triangle_count(), [&](Index i) {
    return rays::narrowed(sun.tree->own_point(mesh.points[mesh.triangles[i / 3][i % 3]]));
  });

  BoolArray takes_light(mesh.triangles.size());
  parallel_for(exchange.corners.size(),
               [&](std::size_t i) { set_shared(takes_light[exchange.corners[i].corner / 3]); });
  const auto area_of = [&](Index i) { return takes_light[i] ? triangle_area(mesh.corners(i)) : 0; };
  // The errors of a moving shadow's edge cancel in time too.
  const double samples = (moves ? 1e4 : 2e5) * effort;
  // Half go by area, and half by count, since small triangles are where it matters.
  const double density = samples / 2 / parallel_sum(mesh.triangle_count(), area_of);
  const double each = samples / 2 / mesh.triangle_count();
  sun.samples = tabulate(mesh.triangle_count(), [&](Index i) {
    return static_cast<Index>(takes_light[i] ? std::max(2.0, each + density * area_of(i)) : 0);
  });
  sun.lattice_steps = moves ? static_cast<int>(std::ceil(50 * effort)) : 0;
}

}  // namespace

PackedSun pack_sun(const SceneCover& cover, const Problem& problem, Index condition,
                   const PackedExchange& exchange, double mesh_tolerance, Schedule& schedule) {
  const Sun& given = problem.conditions[condition].sun.value();
  const ValueSampler nowhere = ValueSampler::at_vertices(cover.domain, {});
  PackedSun sun{nowhere.pack(given.flux, ranges::not_negative, schedule)};
  for (int axis = 0; axis < 3; ++axis) {
    sun.direction[axis] = nowhere.pack(given.direction[axis], ranges::finite, schedule);
  }
  sun.direction_key = fmt::format("conditions.{}.direction", condition);
  const TriangleMesh& mesh = cover.domain.mesh();
  sun.normals = tabulate(mesh.triangle_count(), [&](Index i) {
    return (cover.faces[i] % 2 == 0 ? 1 : -1) * normalized(area_vector(mesh.corners(i)));
  });
  if (!exchange.views->links.empty()) {
    const bool moves = std::ranges::any_of(
        given.direction, [](const Value& part) { return part.uses(Variable::time); });
    add_shadow_samples(cover, exchange, moves, std::clamp(0.01 / mesh_tolerance, 0.1, 10.0), sun);
    if (moves) {
      schedule.watch(SunPath({sun.direction[0].code.front(), sun.direction[1].code.front(),
                              sun.direction[2].code.front()},
                             sun.lattice_steps));
    }
  }
  return sun;
}

std::vector<bool> excuse_shadow_edges(const Domain& domain, const Problem& problem,
                                      const TriangleValues& conductivities,
                                      const TriangleValues& thickness, ErrorModel& model) {
  // W/(m^2 K): about what radiation or still air takes, near room temperature.
  constexpr double usual_loss = 5;
  if (std::ranges::none_of(problem.conditions,
                           [](const Condition& each) { return each.sun.has_value(); })) {
    return {};
  }
  const TriangleMesh& mesh = domain.mesh();
  BoolArray is_sunlit(mesh.triangles.size());
  for (const Condition& condition : problem.conditions) {
    if (condition.sun) {
      is_sunlit |= bools_at(is_sunlit.size(), domain.find_region(condition.region)->triangles);
    }
  }
  const double small = 0.02 * norm(bounds_of(mesh).size());
  const BoolArray is_excused =
      corners_of(mesh, bools_where(mesh.triangle_count(), [&](Index i) {
                   const double edge = longest_side(mesh.corners(i));
                   return is_sunlit[i] && edge < small &&
                          edge * domain.metres() >
                              2 * std::sqrt(conductivities[i] * thickness[i] / usual_loss);
                 }));
  model.rough_shares.resize(mesh.points.size(), 0);
  parallel_for(mesh.vertex_count(),
               [&](Index i) { model.rough_shares[i] = is_excused[i] ? 1 : model.rough_shares[i]; });
  return std::vector<bool>(std::begin(is_excused), std::end(is_excused));
}

}  // namespace surfheat
