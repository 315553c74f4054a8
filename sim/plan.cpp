#include "sim/plan.hpp"

#include "core/parallel.hpp"
#include "mesh/measures.hpp"
#include "sim/assembly/footprint.hpp"
#include "sim/heat_flux.hpp"

namespace surfheat {

Plan make_plan(const Domain& domain, const Problem& problem, const Assembly& assembly,
               std::span<const double> temperature) {
  const TriangleMesh& mesh = domain.mesh();
  const TriangleMaterials& materials = assembly.materials;
  const double metres = domain.metres();
  Plan plan{.unknowns = mesh.vertex_count(),
            .area = parallel_sum(mesh.vertex_count(), [&](Index i) { return assembly.area[i]; })};

  const TriangleValues conductivity =
      materials.varying.empty()
          ? materials.conductivity
          : TriangleValues(conductivities_now(domain, materials, 0, temperature));
  plan.diffusivity = extremes_over(mesh.triangle_count(), [&](Index triangle) {
    return conductivity[triangle] /
           (materials.density[triangle] * materials.specific_heat[triangle]);
  });
  for (const double diffusivity : {plan.diffusivity.lowest, plan.diffusivity.highest}) {
    plan.diffusion_length.include(std::sqrt(diffusivity * problem.time.frame_times.back()) /
                                  metres);
  }
  for (const RegionDefinition& definition : problem.regions) {
    if (const Region* region = domain.find_region(definition.name)) {
      const auto width = [&](Index i) {
        return problem.material.is_wall ? materials.thickness[i] / metres : 1;
      };
      const Footprint footprint(domain, *region, [](Index /*triangle*/) { return 1.0; }, width);
      plan.region_areas.emplace_back(definition.name, parallel_sum(footprint.size(), [&](Index i) {
                                       const Footprint::Element element = footprint[i];
                                       return element.measure * dot(element.shares, {1, 1, 1});
                                     }));
    }
  }
  std::ranges::transform(assembly.contacts, std::back_inserter(plan.contact_areas),
                         &PlacedContact::area);
  if (problem.material.is_wall) {
    plan.thickness = extremes_over(count_of(materials.thickness.values()),
                                   [&](Index i) { return materials.thickness[i] / metres; });
    plan.mass = metres * metres * parallel_sum(mesh.triangle_count(), [&](Index triangle) {
                  return triangle_area(mesh.corners(triangle)) * materials.thickness[triangle] *
                         materials.density[triangle];
                });
  }
  return plan;
}

}  // namespace surfheat
