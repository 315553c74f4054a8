#include "sim/assembly/blends.hpp"

#include "sim/assembly/layers.hpp"
#include "sim/formulas/building.hpp"

namespace surfheat {
namespace {

/// `value_of(layer)` is null where the layer leaves the property as it is.
template <class ValueOf>
LayeredValue layered(const Domain& domain, const Material& material, const Variables& at,
                     const ValueOf& value_of) {
  std::vector<ValueLayer> layers;
  for (const MaterialProperties& layer : material.layers) {
    if (const Value* value = value_of(layer)) {
      layers.push_back({domain.find_region(layer.region), value});
    }
  }
  return {domain, std::move(layers), at};
}

const Value* conductivity_of(const MaterialProperties& layer) {
  const Conduction* conduction = layer.conduction ? &*layer.conduction : nullptr;
  const auto* tensor = std::get_if<Anisotropic>(conduction);
  return tensor != nullptr ? &tensor->along : std::get_if<Value>(conduction);
}

}  // namespace

std::vector<Blend> find_blends(const Domain& domain, const Material& material, double temperature,
                               std::vector<Unresolved>& unresolved) {
  const Variables start{.temperature = temperature};
  const auto scalar = [&](std::optional<Value> MaterialProperties::* property) {
    return layered(domain, material, start, [&](const MaterialProperties& layer) {
      return (layer.*property) ? &*(layer.*property) : nullptr;
    });
  };
  const std::array properties{
      layered(domain, material, start, conductivity_of), scalar(&MaterialProperties::density),
      scalar(&MaterialProperties::specific_heat), scalar(&MaterialProperties::thickness)};
  std::vector<Index> mixed;
  for (const LayeredValue& property : properties) {
    std::ranges::copy(property.mixed(), std::back_inserter(mixed));
    std::ranges::copy(property.unresolved(), std::back_inserter(unresolved));
  }
  std::ranges::sort(mixed);
  mixed.erase(std::ranges::unique(mixed).begin(), mixed.end());
  std::array<std::vector<Bytecode>, 4> codes;
  std::ranges::transform(properties, codes.begin(),
                         [&](const auto& each) { return each.on(mixed); });

  std::vector<Blend> blends(mixed.size());
  const auto blend = [&](std::size_t i) {
    const auto corners = domain.mesh().corners(mixed[i]);
    const Bytecode conductance = build::apply(Opcode::multiply, {codes[0][i], codes[3][i]});
    const Bytecode mass = build::apply(Opcode::multiply, {codes[1][i], codes[3][i]});
    const Bytecode capacity = build::apply(Opcode::multiply, {mass, codes[2][i]});
    Variables at = start;
    at.position = triangle_centroid(corners);
    if (region::uses_normal(conductance) || region::uses_normal(capacity)) {
      at.normal = domain.normals().of_triangle(mixed[i]);
    }
    const auto integral = [&](const Bytecode& code) {
      const Quadrature formula(code);
      return formula.over(corners, at, std::abs(formula(at)), pieces_for_each(4 * mixed.size()));
    };
    const TriangleIntegral parallel = integral(conductance);
    // The moments rise towards where the conductance does.
    const auto [a, b, c] = corners;
    const Vec3 rise = (parallel.moments.y - parallel.moments.x) * (a - c) +
                      (parallel.moments.z - parallel.moments.x) * (b - a);
    blends[i] = {mixed[i],
                 integral(capacity).mean(),
                 integral(mass).mean(),
                 Quadrature(conductance)(at),
                 parallel.mean(),
                 1 / integral(build::apply(Opcode::divide, {build::number(1), conductance})).mean(),
                 normalized(cross(area_vector(corners), rise))};
  };
  parallel_for(blends.size(), blend, 16);
  std::erase_if(blends, [](const Blend& each) { return !(each.capacity > 0 && each.mass > 0); });
  return blends;
}

void apply_blends(const std::vector<Blend>& blends, Index triangle_count,
                  TriangleMaterials& materials) {
  if (blends.empty()) {
    return;
  }
  std::vector<double> density = materials.density.values();
  std::vector<double> specific_heat = materials.specific_heat.values();
  density.resize(triangle_count, materials.density[0]);
  specific_heat.resize(triangle_count, materials.specific_heat[0]);
  for (const Blend& blend : blends) {
    density[blend.triangle] = blend.mass / materials.thickness[blend.triangle];
    specific_heat[blend.triangle] = blend.capacity / blend.mass;
  }
  materials.density = TriangleValues(std::move(density));
  materials.specific_heat = TriangleValues(std::move(specific_heat));
}

}  // namespace surfheat
