#include "sim/advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/parallel.hpp"
#include "mesh/repair/report.hpp"
#include "sim/assembly/values.hpp"
#include "sim/schedule.hpp"

namespace surfheat {
namespace {

void advise_on_solids(const Domain& domain, double thickness, Notices& notices) {
  const std::vector<ClosedPart> parts = closed_parts(domain.mesh());
  const auto is_solid = [&](const ClosedPart& part) { return part.area * thickness > part.volume; };
  const ClosedPart* largest = nullptr;
  for (const ClosedPart& part : parts) {
    largest = is_solid(part) && (largest == nullptr || part.area > largest->area) ? &part : largest;
  }
  if (largest != nullptr) {
    notices.warn(fmt::format(
        "area x thickness exceeds the enclosed volume in {} of {} closed parts ({:.4g} against "
        "{:.4g} {}^3 in the largest). Such a part is probably both faces of a solid, counted "
        "twice: "
        "the surface should be a wall's mid-surface",
        std::ranges::count_if(parts, is_solid), parts.size(), largest->area * thickness,
        largest->volume, name_of(domain.surface().unit.value())));
  }
}

/// Whether nothing can ever set two vertices apart, so that any mesh is fine enough.
bool stays_uniform(const Problem& problem) {
  const MaterialProperties& material = problem.material.layers.front();
  const auto is_even = [](const std::optional<Value>& value) {
    return !value || is_uniform_in_space(*value);
  };
  const auto acts_evenly = [&](const Condition& condition) {
    return condition.region == region::all && is_even(condition.value) &&
           is_even(condition.ambient);
  };
  return problem.initial.size() == 1 && is_even(problem.initial.front().temperature) &&
         problem.material.layers.size() == 1 && is_even(material.density) &&
         is_even(material.specific_heat) && is_even(material.thickness) &&
         std::ranges::all_of(problem.conditions, acts_evenly);
}

void advise_on_resolution(const Domain& domain, double first_time, double diffusivity,
                          Notices& notices) {
  const double edge = typical_edge_length(domain.mesh());
  const double spread = std::sqrt(4 * diffusivity * first_time) / domain.metres();
  if (spread < edge) {
    notices.warn(fmt::format(
        "the mesh is too coarse for the times asked: by the first frame, at {0:g} s, heat spreads "
        "about {1:.3g} {3}, and a typical edge is {2:.3g} {3} long. Sharp features will be wrong; "
        "refine with geometry.max_edge, or check the unit and the material",
        first_time, spread, edge, name_of(domain.surface().unit.value())));
  }
}

/// Loads are taken at vertices. If the centroids give another total, the mesh misses something.
void advise_on_load(const Domain& domain, const Condition& load, double end_time,
                    Notices& notices) {
  const auto* formula = std::get_if<Expression>(&load.value.source);
  if (load.type == ConditionType::fixed || formula == nullptr || is_uniform_in_space(load.value) ||
      load.value.uses(Variable::temperature)) {
    return;
  }
  const TriangleMesh& mesh = domain.mesh();
  const std::vector<Index>& triangles = domain.find_region(load.region)->triangles;
  const auto corners = ValueSampler::at_vertices(domain, domain.find_region(region::all)->vertices);
  const auto centroids = ValueSampler::at_triangles(domain, triangles);
  // At uneven times, so that a spot that moves along a grid does not always sit on a vertex.
  const int samples = load.value.uses(Variable::time) ? 7 : 1;
  double gap = 0;
  double total = 0;
  for (int sample = 1; sample <= samples; ++sample) {
    const double time = uneven_time(end_time, sample);
    const std::vector<double> at_corner = corners.from_expression(*formula, time);
    const std::vector<double> at_centroid = centroids.from_expression(*formula, time);
    const Vec3 sums = parallel_sum(triangles.size(), [&](std::size_t i) {
      const auto [a, b, c] = mesh.triangles[triangles[i]];
      const double mean = (at_corner[a] + at_corner[b] + at_corner[c]) / 3;
      return triangle_area(mesh.corners(triangles[i])) *
             Vec3{mean, at_centroid[i], std::max(std::abs(mean), std::abs(at_centroid[i]))};
    });
    gap += std::abs(sums.x - sums.y);
    total += sums.z;
    // Twice so close is no coincidence, and each sample costs as much as many stages.
    if (sample == 2 && gap < 1e-3 * total) {
      return;
    }
  }
  if (gap > 0.03 * total) {
    notices.warn(fmt::format(
        "{} changes faster than the mesh can follow: its total over the vertices differs by "
        "{:.0f}% "
        "from that over the centroids. Refine with geometry.max_edge, or give the load a region",
        load.value.key, 100 * gap / total));
  }
}

}  // namespace

void advise(const Domain& domain, const Problem& problem, const SolverSettings& settings,
            const Plan& plan, Notices& notices) {
  if (plan.thickness) {
    advise_on_solids(domain, plan.thickness->lowest, notices);
  }
  if (!problem.time.steady && !stays_uniform(problem)) {
    advise_on_resolution(domain, problem.time.frame_times.at(1), plan.diffusivity.highest, notices);
  }
  for (const Condition& condition : problem.conditions) {
    advise_on_load(domain, condition, problem.time.frame_times.back(), notices);
  }
  if (settings.precision == Precision::float32 && settings.tolerance < 1e-6) {
    notices.warn("float32 rounding exceeds a solver.tolerance below 1e-6; use float64 to meet it");
  }
}

}  // namespace surfheat
