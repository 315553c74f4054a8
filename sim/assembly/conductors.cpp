#include "sim/assembly/conductors.hpp"

#include <algorithm>

#include "kernels/cpu/rate_bounds.hpp"
#include "sim/formulas/curves.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

Conductor factorised(const Value& value, const ValueSampler& sampler, double end_time,
                     const StoredScale& scale, Schedule& schedule) {
  const auto pack = [&](const Value& part) {
    return sampler.pack(part, ranges::positive, schedule);
  };
  const Curve one = curve_of(Table{{0}, {1}}, 1, 0);
  Conductor conductor;
  if (const auto* table = std::get_if<Table>(&value.source)) {
    conductor.packed = table->of == Variable::time
                           ? LinkConductivity{pack(value), one}
                           : LinkConductivity{PackedValue::constant(1, ranges::positive, value.key),
                                              curve_of(*table, value.scale, scale.reference)};
    return conductor;
  }

  const Bytecode& code = std::get<Expression>(value.source).code();
  Factors factors = factors_of(FormulaTree(code));
  factors.is_separable = factors.is_separable && !value.uses(Variable::species);
  if (factors.is_separable && factors.of_place.size() > 1) {
    conductor.of_place = sampler.from_code(factors.of_place);
  }
  if (factors.is_separable && std::ranges::all_of(conductor.of_place, [](double factor) {
        return ranges::positive.holds(factor);
      })) {
    Value of_time = value;
    of_time.source = Expression(factors.of_time);
    conductor.packed = {pack(of_time), value.uses(Variable::temperature)
                                           ? curve_of(factors.of_temperature, scale)
                                           : one};
    return conductor;
  }

  std::vector<Variables> samples = sampler.spread_samples(code, 32);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i].time = uneven_time(end_time, static_cast<int>(i));
  }
  return {.packed = {pack(value), {knots_of(code, samples, scale)}},
          .uses_sites = !is_uniform_in_space(value)};
}

}  // namespace

Conductor conductor_of(const Value& value, const ValueSampler& sampler, double end_time,
                       const StoredScale& scale, Schedule& schedule) {
  Conductor conductor = factorised(value, sampler, end_time, scale, schedule);
  conductor.packed.value.uses_temperature = uses_own_field(value);
  return conductor;
}

Conductor constant_conductor() {
  return {.packed = {PackedValue::constant(1, ranges::positive)}};
}

void add_potentials(std::vector<Conductor> conductors,
                    const std::function<Index(Index)>& potential_of, const PackedOperator& packed,
                    PackedPhysics& physics) {
  for (Index index = 0; index < count_of(conductors); ++index) {
    LinkConductivity& conductivity = conductors[index].packed;
    if (conductors[index].has_potential()) {
      PackedTerm& term = physics.conductivities.emplace_back(PackedTerm{
          .law = Law::conduction,
          .rows =
              indices_where(packed.rows(), [&](Index row) { return potential_of(row) == index; }),
          .value = conductivity.value});
      term.value.curve = conductivity.factor;
      term.weights.resize(term.rows.size());
      parallel_for(term.rows.size(),
                   [&](std::size_t i) { term.weights[i] = packed.capacity[term.rows[i]]; });
    }
    physics.links.conductivities.push_back(std::move(conductivity));
  }
  // The links add Gershgorin's bound, and the sum is a bound only if both are of that kind.
  physics.stiffness = rate_bounds(packed, physics.links.rows.empty());
}

}  // namespace surfheat
