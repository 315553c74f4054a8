#include "sim/assembly/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/fallback.hpp"
#include "mesh/bool_array.hpp"
#include "sim/solid/solid_assembly.hpp"
#include "sim/species/stacking.hpp"
#include "sim/work_cost.hpp"

namespace surfheat {
namespace {

std::vector<double> typical_values(const Domain& domain, const Problem& problem) {
  std::vector<double> values;
  if (problem.has_temperature) {
    values.push_back(typical_temperature(domain, problem));
  }
  for (const Species& species : problem.species) {
    values.push_back(typical_value(
        domain, species.initial.empty() ? nullptr : &species.initial.front().temperature));
  }
  return values;
}

void refuse_irradiation(const Problem& problem) {
  const auto found = std::ranges::find_if(problem.conditions, looks_around);
  throw SettingError(
      fmt::format("conditions.{}", found - problem.conditions.begin()),
      "a run with species has no sunlight, and no radiation between its faces. With exchange = "
      "false, they radiate to the surroundings alone");
}

Network assemble_field(const Domain& domain, const SolidDomain* solid, const FieldSetup& setup,
                       AssembledField& field) {
  try {
    Network network = solid != nullptr ? assemble_solid(*solid, setup, field.assembly)
                                       : assemble(domain, setup, field.assembly);
    if (setup.common != nullptr && network.physics.radiation) {
      refuse_irradiation(field.problem);
    }
    if (!field.is_mobile) {
      immobilise(network);
    }
    for (auto* terms : {&network.physics.conditions, &network.physics.conductivities}) {
      for (PackedTerm& term : *terms) {
        term.value.symbol = field.name.empty() ? "T" : field.name;
      }
    }
    field.total_capacity = network.traits.total_capacity;
    return network;
  } catch (const SettingError& error) {
    throw field.in_config(error);
  }
}

void load(Network network, const Problem& problem, const SolverSettings& settings,
          const Device& device, AssembledProblem& loaded) {
  EquationTraits& traits = network.traits;
  std::unique_ptr<Backend> backend =
      device.load(std::exchange(network.packed, {}), settings.precision, settings.kernel);
  // A linear steady state takes no step.
  if (!traits.has_varying_conduction && !(problem.time.steady && traits.is_linear)) {
    traits.conduction_bound = backend->conduction_bound();
  }
  const Assembly& first = loaded.fields.front().assembly;
  std::shared_ptr<const Enthalpy> enthalpy = network.physics.enthalpy ? first.enthalpy : nullptr;
  loaded.equation =
      std::make_unique<HeatEquation>(std::move(backend), std::move(network.physics),
                                     std::move(network.schedule), traits, std::move(enthalpy));
  HeatEquation& equation = *loaded.equation;
  if (traits.has_exchange) {
    std::vector<double> is_free(first.capacity.size());
    parallel_for(is_free.size(),
                 [&](std::size_t node) { is_free[node] = first.is_fixed[node] ? 0 : 1; });
    equation.set_free_rows(first.order.to_rows(is_free));
  }
  loaded.state = equation.backend().make_field();
  equation.backend().copy_in(network.start, loaded.state);
  equation.enter(0, loaded.state);
}

AssembledProblem assemble_on(Processor processor, const Domain& domain, const Problem& problem,
                             const SolverSettings& settings, const Device& device,
                             PhaseClock& clock, const Interior& interior) {
  AssembledProblem loaded;
  std::deque<AssembledField>& fields = loaded.fields;
  const std::vector<double> typical = typical_values(domain, problem);
  for (int field = 0; field < problem.field_count(); ++field) {
    fields.emplace_back(problem, field, typical);
  }
  const bool is_coupled = fields.size() > 1 || !fields.front().is_mobile;
  CommonRows common;
  if (is_coupled && interior.solid != nullptr) {
    common.nodes = share_nodes(*interior.solid, problem);
  }
  Sight sight = interior.sight;
  sight.device = sight.device != nullptr ? sight.device : &device;

  // The first sets the rows of all, and so should be one that diffuses.
  std::vector<Index> turns = all_indices(count_of(fields));
  std::ranges::stable_partition(turns, [&](Index i) { return fields[i].is_mobile; });
  std::vector<std::optional<Network>> assembled(fields.size());
  Schedule schedule(problem.time.frame_times.back());
  for (const Index i : turns) {
    AssembledField& field = fields[i];
    const Material material =
        std::exchange(field.problem.material, frozen_at(field.problem.material, typical[i]));
    assembled[i] = assemble_field(
        domain, interior.solid,
        {field.problem, material, typical[i], settings, device, clock, interior.wall_layers, sight,
         std::move(schedule), is_coupled ? &common : nullptr, field.is_mobile, processor},
        field);
    schedule = std::move(assembled[i]->schedule);
  }

  std::vector<Network> networks;
  for (std::size_t i = 0, terms = 0; i < fields.size(); ++i) {
    networks.push_back(std::move(assembled[i].value()));
    fields[i].weight = weight_beside(networks.front(), networks.back());
    fields[i].first_term = std::exchange(terms, terms + networks.back().physics.conditions.size());
  }
  networks.front().schedule = std::move(schedule);
  load(is_coupled ? stack(std::move(networks)) : std::move(networks.front()), problem, settings,
       device, loaded);
  // The steps and solves come first. With the multigrid's levels, they may take this much more.
  constexpr std::size_t bytes_a_row = 500;
  if (processor.is_gpu() && device.free_memory() < bytes_a_row * loaded.equation->traits().rows) {
    for (AssembledField& field : fields) {
      field.assembly.leave_gpu();
    }
  }
  return loaded;
}

}  // namespace

AssembledProblem assemble_problem(const Domain& domain, const Problem& problem,
                                  const SolverSettings& settings, const Device& device,
                                  Notices& notices, PhaseClock& clock, const Interior& interior) {
  const Processor wanted = where_to_assemble(
      domain.mesh().vertex_count(), interior.solid == nullptr ? device.processor() : Processor{});
  return on_gpu_if_it_fits(wanted, notices, [&](Processor processor) {
    if (processor != wanted || interior.solid != nullptr) {
      domain.release();
    }
    return assemble_on(processor, domain, problem, settings, device, clock, interior);
  });
}

}  // namespace surfheat
