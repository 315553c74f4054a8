#include "sim/assembly/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "kernels/bulk/lists.hpp"
#include "kernels/radiation/packed_radiation.hpp"
#include "sim/assembly/conditions.hpp"
#include "sim/assembly/initial.hpp"
#include "sim/assembly/node_sums.hpp"
#include "sim/radiation/enclosures.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

void mark_rows(const PackedPhysics& physics, PackedOperator& packed, Assembly& assembly) {
  assembly.is_fixed.resize(assembly.capacity.size());
  assembly.has_feedback.resize(assembly.capacity.size());
  for (const PackedTerm& condition : physics.conditions) {
    assembly.fixed_capacity.push_back(
        condition.law == Law::fixed
            ? std::reduce(condition.weights.begin(), condition.weights.end())
            : 0);
    if (condition.law != Law::fixed && !condition.value.uses_temperature) {
      continue;
    }
    const RawVector<Index>& vertex_of_row = assembly.order.vertex_of_row.host();
    for (const Index row : condition.rows) {
      const Index vertex = vertex_of_row[row];
      if (condition.law == Law::fixed) {
        packed.fixed_rows.push_back(row);
        assembly.is_fixed[vertex] = true;
      } else {
        assembly.has_feedback[vertex] = true;
      }
    }
  }
}

TimeDependence time_dependence_of(const Value& value) {
  if (!value.uses(Variable::time)) {
    return TimeDependence::constant;
  }
  if (const auto* table = std::get_if<Table>(&value.source)) {
    return table->interpolation == Interpolation::step ? TimeDependence::constant
                                                       : TimeDependence::straight;
  }
  return dependence_on_time(FormulaTree(std::get<Expression>(value.source).code()));
}

/// Of the watts that a condition's value brings.
TimeDependence dependence_of(const Condition& condition, TimeDependence of_value) {
  if (!condition.sun) {
    return of_value;
  }
  const bool turns = std::ranges::any_of(condition.sun->direction, [](const Value& part) {
    return time_dependence_of(part) != TimeDependence::constant;
  });
  return turns || of_value != TimeDependence::constant ? TimeDependence::curved
                                                       : time_dependence_of(condition.sun->flux);
}

/// Its slope in T stays as it is between breakpoints, and the rest changes in a straight line.
bool is_straight(const Condition& condition, TimeDependence dependence) {
  const bool is_slope = law_of(condition.type) == Law::convection;
  return time_dependence_of(condition.ambient) <= TimeDependence::straight &&
         dependence <= (is_slope ? TimeDependence::constant : TimeDependence::straight);
}

/// All that the problem itself says. `dependences` has that of each condition's value.
EquationTraits describe(const Problem& problem, const std::vector<TimeDependence>& dependences,
                        const std::vector<Value>& laws, const SolverSettings& settings,
                        const Device& device) {
  const bool is_single = settings.precision == Precision::float32;
  EquationTraits traits{
      .is_linear =
          std::ranges::count(problem.conditions, ConditionType::radiation, &Condition::type) == 0,
      .has_varying_conduction = !laws.empty(),
      .is_plain_diffusion = problem.conditions.empty() && laws.empty(),
      .rounding = is_single ? std::numeric_limits<float>::epsilon()
                            : std::numeric_limits<double>::epsilon(),
      .least_value = is_single ? 1e-24 : 1e-200,
      .tolerance = settings.tolerance,
      .is_on_gpu = device.kind() == "cuda"};
  traits.has_controls = !problem.controls.empty();
  const auto include = [&](const Value& value) {
    traits.is_linear = traits.is_linear && !value.uses(Variable::temperature);
    traits.depends_on_time = traits.depends_on_time || value.uses(Variable::time);
    traits.is_constant_between_breakpoints = traits.is_constant_between_breakpoints &&
                                             time_dependence_of(value) == TimeDependence::constant;
  };
  for (const Value& law : laws) {
    include(law);
  }
  traits.has_timed_conduction = !traits.is_constant_between_breakpoints;
  traits.is_straight_between_breakpoints = !traits.has_timed_conduction;
  for (Index index = 0; const Condition& condition : problem.conditions) {
    include(condition.value);
    include(condition.ambient);
    if (condition.sun) {
      include(condition.sun->flux);
      std::ranges::for_each(condition.sun->direction, include);
    }
    const TimeDependence dependence = dependence_of(condition, dependences[index]);
    traits.has_reaction = traits.has_reaction || condition.value.uses(Variable::temperature);
    if (is_source(condition) && !condition.value.uses(Variable::temperature) &&
        dependence == TimeDependence::curved) {
      traits.timed_sources.push_back(index);
    }
    traits.is_straight_between_breakpoints =
        traits.is_straight_between_breakpoints && is_straight(condition, dependence);
    ++index;
  }
  return traits;
}

void describe_radiation(const Problem& problem, PackedRadiation& radiation,
                        EquationTraits& traits) {
  traits.has_irradiation = true;
  double work = 0;
  for (const PackedBand& band : radiation.bands) {
    const Condition& first = problem.conditions[band.terms.front()];
    traits.has_exchange = traits.has_exchange || !first.sun;
    if (!first.sun || band.has_varying_absorptance ||
        dependence_of(first, TimeDependence::constant) == TimeDependence::curved) {
      // In the rows of a stage.
      work += 0.7 * count_of(band.fine.views->links) + 4.0 * count_of(band.fine.exposures);
    }
  }
  traits.irradiation_cost = work / (traits.rows + 1000);
  // Its noise must stay below what the steps' errors, or Newton's last pass, are judged by.
  radiation.tolerance = std::max((problem.time.steady ? 1e-6 : 0.1) * traits.tolerance, 1e-13);
}

void refuse_adrift_enclosure(const Domain& domain, const PackedPhysics& physics,
                             const Assembly& assembly) {
  if (const std::optional<Index> node = node_in_adrift_enclosure(physics, assembly)) {
    throw SettingError(
        "time.steady",
        fmt::format(
            "the enclosure through {} has no steady state: its faces radiate only to each other, "
            "so nothing "
            "fixes its level. Give it a fixed temperature, convection, or radiation on its outside",
            point_text(assembly.place_of(domain, *node))));
  }
}

/// Near absolute zero radiation has no slope for Newton's method to follow.
void warm_first_guess(const PackedPhysics& physics, std::vector<double>& temperatures) {
  if (std::ranges::count(physics.conditions, Law::radiation, &PackedTerm::law) > 0) {
    constexpr double coldest_guess = 100;
    for (double& temperature : temperatures) {
      temperature = std::max(temperature, coldest_guess - physics.kelvin_offset);
    }
  }
}

void set_start(const FieldSetup& setup, const Mirrored<double>& temperatures, Network& network,
               Assembly& assembly) {
  PackedPhysics& physics = network.physics;
  if (!network.capacity_laws.empty()) {
    assembly.enthalpy = std::make_shared<const Enthalpy>(
        std::exchange(network.capacity_laws, {}), setup.typical,
        temperature_range(setup.problem).lowest, physics.scale, assembly.order.vertex_of_row);
  }
  // No capacity has a say in a steady state, which is solved for T itself.
  if (assembly.enthalpy && !setup.problem.time.steady) {
    physics.enthalpy = assembly.enthalpy->packed();
    network.traits.has_enthalpy = true;
    network.traits.is_linear = network.traits.is_plain_diffusion = false;
  }
  network.start =
      stored_by_row(temperatures.processor(), temperatures, assembly.order, physics.scale);
  if (physics.enthalpy) {
    const EnthalpyView enthalpy = physics.enthalpy->on_host();
    RawVector<double>& start = network.start.edit();
    parallel_for(count_of(start), [&](Index row) { start[row] = enthalpy.state(start[row], row); });
  }
}

}  // namespace

Network::Network(const FieldSetup& setup, std::vector<Value> varying)
    : laws(std::move(varying)),
      schedule(setup.schedule),
      dependences(setup.problem.conditions.size()),
      physics{.kelvin_offset = setup.problem.temperature_unit == TemperatureUnit::celsius
                                   ? ranges::celsius_zero
                                   : 0} {
  std::ranges::transform(setup.problem.conditions, dependences.begin(), time_dependence_of,
                         &Condition::value);
}

bool Network::expects_patches(const FieldSetup& setup) const {
  const SolverSettings& settings = setup.settings;
  const EquationTraits own = describe(setup.problem, dependences, laws, settings, setup.device);
  return !setup.problem.time.steady && settings.method != Method::implicit &&
         allows_patches(settings.kernel) && setup.common == nullptr &&
         !setup.material.has_enthalpy() &&
         (!own.is_on_gpu || (own.has_exact_steps() && !own.has_varying_conduction));
}

void finish_network(const Domain& domain, const FieldSetup& setup, Network& network,
                    Assembly& assembly) {
  const Problem& problem = setup.problem;
  const SolverSettings& settings = setup.settings;
  PackedOperator& packed = network.packed;
  const Mirrored<double>& capacity = assembly.capacity;
  PackedPhysics& physics = network.physics;
  EquationTraits& traits = network.traits =
      describe(problem, network.dependences, network.laws, settings, setup.device);
  mark_rows(physics, packed, assembly);
  if (problem.time.steady) {
    warm_first_guess(physics, network.temperatures);
  }
  const Processor processor = capacity.processor();
  const auto temperatures =
      Mirrored<double>::copied_to(processor, std::exchange(network.temperatures, {}));
  choose_scale(temperatures, capacity, network.schedule, settings.precision, physics);
  if (setup.common != nullptr) {
    physics.scale = {};  // One field's rates read the others as they are stored.
  }
  if (!network.laws.empty()) {
    assembly.order.vertex_of_row.host();
    packed.neighbours.host();
    packed.capacity.leave_gpu();
    packed.conductances.leave_gpu();
    std::exchange(network.pack_laws, {})(packed, network.schedule, physics);
  }

  traits.rows = count_of(capacity);
  for (std::size_t slice = 1; slice < packed.slice_starts.size(); ++slice) {
    traits.most_neighbours = std::max(traits.most_neighbours,
                                      packed.slice_starts[slice] - packed.slice_starts[slice - 1]);
  }
  traits.least_capacity = extremes_of(processor, capacity).lowest;
  traits.total_capacity = sum_of(processor, capacity);

  assembly.radiant_loads = std::make_unique<RadiantLoads>(problem, physics);
  if (physics.radiation) {
    describe_radiation(problem, *physics.radiation, traits);
    if (problem.time.steady) {
      refuse_adrift_enclosure(domain, physics, assembly);
    }
  }
  set_start(setup, temperatures, network, assembly);
}

double typical_temperature(const Domain& domain, const Problem& problem) {
  const auto fixed = std::ranges::find_if(problem.conditions, [](const Condition& each) {
    return each.type == ConditionType::fixed && !each.species;
  });
  return typical_value(domain, !problem.initial.empty() ? &problem.initial.front().temperature
                               : fixed != problem.conditions.end() ? &fixed->value
                                                                   : nullptr);
}

double typical_value(const Domain& domain, const Value* start) {
  const auto* formula = start != nullptr ? start->formula() : nullptr;
  const double found =
      formula != nullptr ? (*formula)({domain.mesh().points.front()}) : std::nan("");
  constexpr double room_in_kelvin = 293;
  return std::isfinite(found) ? found : room_in_kelvin;
}

}  // namespace surfheat
