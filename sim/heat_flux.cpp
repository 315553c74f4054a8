#include "sim/heat_flux.hpp"

#include "kernels/parallel.hpp"
#include "kernels/physics/value_view.hpp"
#include "mesh/measures.hpp"
#include "sim/assembly/values.hpp"
#include "sim/ranges.hpp"

namespace surfheat {

std::vector<double> conductivities_now(const Domain& domain, const TriangleMaterials& materials,
                                       double time, std::span<const double> temperature) {
  const TriangleMesh& mesh = domain.mesh();
  std::vector<double> conductivities = materials.conductivity.values();
  conductivities.resize(mesh.triangles.size(), materials.conductivity[0]);
  for (const VaryingConductivity& law : materials.varying) {
    Schedule schedule(time);
    Sites sites;
    const PackedValue value = ValueSampler::at_triangles(domain, law.triangles)
                                  .pack(law.value, ranges::positive, sites, schedule);
    schedule.enter(time);
    const ValueView view = view_of(value, schedule.at(time).uniforms, value.numbers.data(),
                                   value.knots.data(), value.code.data());
    const SitesView places{sites.positions.empty() ? nullptr : sites.positions.data(),
                           sites.normals.empty() ? nullptr : sites.normals.data(), time};
    parallel_for(count_of(law.triangles), [&](Index site) {
      const auto [a, b, c] = mesh.triangles[law.triangles[site]];
      conductivities[law.triangles[site]] =
          view(places, site, (temperature[a] + temperature[b] + temperature[c]) / 3);
    });
  }
  return conductivities;
}

std::vector<Vec3> heat_flux(const Domain& domain, const TriangleMaterials& materials, double time,
                            std::span<const double> temperature) {
  const TriangleMesh& mesh = domain.mesh();
  const std::vector<double> conductivities =
      conductivities_now(domain, materials, time, temperature);
  const double metres = domain.metres();
  std::vector<Vec3> flux(mesh.points.size());
  std::vector<double> area(mesh.points.size());
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const auto corners = mesh.corners(triangle);
    const auto [a, b, c] = mesh.triangles[triangle];
    const Vec3 facing = area_vector(corners);
    // Times the area, so that a sliver divides by nothing.
    const Vec3 gradient = cross(normalized(facing),
                                (temperature[b] - temperature[a]) * (corners[0] - corners[2]) +
                                    (temperature[c] - temperature[a]) * (corners[1] - corners[0])) /
                          (2 * metres);
    const Vec3 flow = -conductivities[triangle] * materials.skew(triangle, gradient);
    for (const Index vertex : mesh.triangles[triangle]) {
      flux[vertex] += flow;
      area[vertex] += norm(facing);
    }
  }
  parallel_for(flux.size(), [&](std::size_t i) { flux[i] = flux[i] / area[i]; });
  return flux;
}

}  // namespace surfheat
