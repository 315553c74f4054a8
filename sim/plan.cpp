#include "sim/plan.hpp"

#include "core/parallel.hpp"
#include "kernels/bulk/lists.hpp"
#include "mesh/measures.hpp"
#include "sim/assembly/footprint.hpp"
#include "sim/heat_flux.hpp"
#include "sim/solid/volume_measures.hpp"

namespace surfheat {
namespace {

void describe_shell(const Domain& domain, const Problem& problem,
                    const TriangleMaterials& materials, std::span<const double> temperature,
                    Plan& plan) {
  const TriangleMesh& mesh = domain.mesh();
  const double metres = domain.metres();
  const TriangleValues conductivity =
      materials.varying.empty()
          ? materials.conductivity
          : TriangleValues(conductivities_now(domain, materials, 0, temperature));
  const bool is_even = conductivity.is_uniform() && materials.has_one_capacity();
  plan.diffusivity = extremes_over(is_even ? 1 : mesh.triangle_count(), [&](Index triangle) {
    return conductivity[triangle] /
           (materials.density[triangle] * materials.specific_heat[triangle]);
  });
  if (problem.material.is_thermal) {
    plan.thickness = extremes_over(count_of(materials.thickness.values()),
                                   [&](Index i) { return materials.thickness[i] / metres; });
    plan.mass =
        metres * metres * parallel_sum(is_even ? 1 : mesh.triangle_count(), [&](Index triangle) {
          return (is_even ? plan.area : triangle_area(mesh.corners(triangle))) *
                 materials.thickness[triangle] * materials.density[triangle];
        });
  }
}

void describe_solid(const SolidModel& model, const Problem& problem, Plan& plan) {
  const SolidDomain& solid = model.solid;
  const SolidCells& cells = solid.cells();
  plan.diffusivity = extremes_over(cells.size(), [&](Index cell) {
    return model.materials.along(cell, 0) / model.materials.capacities[cell];
  });
  plan.mass = problem.material.is_thermal ? std::optional(model.materials.mass) : std::nullopt;
  plan.solid = {
      cells.size(),
      extremes_over(cells.are_voxels() ? 1 : cells.size(), [&](Index i) { return cells.width(i); }),
      solid.region(region::all).volume, solid.body_count()};
}

}  // namespace

Plan make_plan(const Domain& domain, const Problem& problem, const Assembly& assembly,
               std::span<const double> temperature) {
  const double metres = domain.metres();
  Plan plan{.unknowns = count_of(assembly.capacity),
            .area = sum_of(assembly.area.processor(), assembly.area),
            .wall_layers = assembly.layers ? assembly.layers->count() : 1};
  const SolidDomain* const solid = assembly.solid ? &assembly.solid->solid : nullptr;
  if (solid != nullptr) {
    describe_solid(*assembly.solid, problem, plan);
  } else {
    describe_shell(domain, problem, assembly.materials, temperature, plan);
  }
  for (const double diffusivity : {plan.diffusivity.lowest, plan.diffusivity.highest}) {
    plan.diffusion_length.include(std::sqrt(diffusivity * problem.time.frame_times.back()) /
                                  metres);
  }
  const auto width = [&](Index i) {
    return problem.material.is_thermal ? assembly.materials.thickness[i] / metres : 1;
  };
  // No condition acts where bodies touch.
  const auto exposed = [&](Index i) {
    return solid == nullptr || solid->touching().exposed.empty() ? 1 : solid->touching().exposed[i];
  };
  for (const RegionDefinition& definition : problem.regions) {
    const std::string& name = definition.name;
    if (solid != nullptr && is_measured_by_volume(*solid, problem, name)) {
      plan.solid->region_volumes.emplace_back(name, solid->region(name).volume);
    } else if (const Region* region = domain.find_region(name)) {
      const Footprint footprint(domain, *region, exposed, width);
      plan.region_areas.emplace_back(name, parallel_sum(footprint.size(), [&](Index i) {
                                       const Footprint::Element element = footprint[i];
                                       return element.measure * dot(element.shares, {1, 1, 1});
                                     }));
    }
  }
  std::ranges::transform(assembly.contacts, std::back_inserter(plan.contact_areas),
                         &PlacedContact::area);
  return plan;
}

}  // namespace surfheat
