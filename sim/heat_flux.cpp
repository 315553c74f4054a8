#include "sim/heat_flux.hpp"

#include "core/parallel.hpp"
#include "kernels/physics/program.hpp"
#include "mesh/measures.hpp"
#include "mesh/sides.hpp"
#include "sim/assembly/values.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

Value with_typical_species(Value value) {
  if (const auto* formula = std::get_if<Expression>(&value.source)) {
    std::vector<Instruction> code = formula->code();
    for (Instruction& step : code) {
      step = step.reads(Variable::species) ? Instruction{.constant = step.constant} : step;
    }
    value.source = formula->with_code(std::move(code));
  }
  return value;
}

}  // namespace

std::vector<double> conductivities_now(const Domain& domain, const TriangleMaterials& materials,
                                       double time, std::span<const double> temperature) {
  const TriangleMesh& mesh = domain.mesh();
  std::vector<double> conductivities = materials.conductivity.values();
  conductivities.resize(mesh.triangles.size(), materials.conductivity[0]);
  for (const VaryingConductivity& law : materials.varying) {
    const auto sampler = ValueSampler::at_triangles(domain, law.triangles);
    Schedule schedule(time);
    const PackedValue value =
        sampler.pack(with_typical_species(law.value), ranges::positive, schedule);
    schedule.enter(time);
    const TimeLevel time_level = schedule.at(time);
    const HostValue on_host(value);
    parallel_for(count_of(law.triangles), [&](Index site) {
      const auto [a, b, c] = mesh.triangles[law.triangles[site]];
      conductivities[law.triangles[site]] =
          on_host.at(time_level, site, (temperature[a] + temperature[b] + temperature[c]) / 3);
    });
  }
  return conductivities;
}

RawVector<Vec3> HeatFlux::at(double time, std::span<const double> temperature) {
  const TriangleMesh& mesh = domain_.mesh();
  if (triangles_at_.item_count() == 0) {
    triangles_at_ = triangles_around(mesh);
  }
  const std::vector<double> conductivities =
      conductivities_now(domain_, materials_, time, temperature);
  const double metres = domain_.metres();
  /// The flux is times the area, so that a sliver divides by nothing.
  struct Share {
    Vec3 flux;
    double area = 0;
  };
  const RawVector<Share> shares = tabulate(mesh.triangle_count(), [&](Index triangle) {
    const auto corners = mesh.corners(triangle);
    const auto [a, b, c] = mesh.triangles[triangle];
    const Vec3 facing = area_vector(corners);
    const Vec3 gradient = cross(normalized(facing),
                                (temperature[b] - temperature[a]) * (corners[0] - corners[2]) +
                                    (temperature[c] - temperature[a]) * (corners[1] - corners[0])) /
                          (2 * metres);
    return Share{-conductivities[triangle] * materials_.skew(triangle, gradient), norm(facing)};
  });
  return tabulate(mesh.vertex_count(), [&](Index vertex) {
    Share sum;
    for (const Index triangle : triangles_at_[vertex]) {
      sum.flux += shares[triangle].flux;
      sum.area += shares[triangle].area;
    }
    return sum.flux / sum.area;
  });
}

}  // namespace surfheat
