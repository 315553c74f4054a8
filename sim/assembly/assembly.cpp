#include "sim/assembly/assembly.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

#include "core/parallel.hpp"
#include "sim/adaptation/outlines.hpp"
#include "sim/adaptation/roughness.hpp"
#include "sim/assembly/conditions.hpp"
#include "sim/assembly/conduction.hpp"
#include "sim/assembly/constrained_edges.hpp"
#include "sim/assembly/initial.hpp"
#include "sim/assembly/layers.hpp"
#include "sim/assembly/triangulator.hpp"
#include "sim/assembly/values.hpp"
#include "sim/assembly/varying_conduction.hpp"
#include "sim/extremes.hpp"
#include "sim/formulas/tree.hpp"
#include "sim/heat_flux.hpp"
#include "sim/ranges.hpp"
#include "sim/setup_memory.hpp"
#include "sim/spectrum.hpp"

namespace surfheat {
namespace {

void lump(const Cells& cells, const Domain& domain, Assembly& assembly) {
  const double metres = domain.metres();
  const auto capacity = [&](Index triangle) { return assembly.materials.capacity(triangle); };
  assembly.area.resize(domain.mesh().points.size());
  assembly.capacity.resize(assembly.area.size());
  parallel_for(count_of(assembly.area), [&](Index unknown) {
    assembly.area[unknown] = cells.lumped(unknown, [](Index /*triangle*/) { return 1.0; });
    assembly.capacity[unknown] = metres * metres * cells.lumped(unknown, capacity);
  });
}

/// Where the rules may keep an edge from being flipped.
BoolArray held_vertices(const TriangleMesh& mesh, const ConstrainedEdges& borders,
                        const FlipRules& rules) {
  BoolArray is_held = borders.vertices_on(mesh);
  parallel_for(rules.uninsulated.size(), [&](std::size_t vertex) {
    is_held[vertex] = is_held[vertex] || rules.uninsulated[vertex];
  });
  return is_held;
}

void bar_flips(const std::vector<const Region*>& loads, const std::vector<Blend>& blends,
               ConstrainedEdges& borders) {
  for (const Region* region : loads) {
    borders.add_outline(region->triangles);
    for (const RegionPart& part : region->parts) {
      borders.isolate(part.triangle);
    }
  }
  for (const Blend& blend : blends) {
    borders.isolate(blend.triangle);
  }
}

/// One that the run starts near, for a conductivity that depends on it.
double typical_temperature(const Domain& domain, const Problem& problem) {
  const auto is_fixed = [](const Condition& each) { return each.type == ConditionType::fixed; };
  const auto fixed = std::ranges::find_if(problem.conditions, is_fixed);
  const Value* value = !problem.initial.empty()            ? &problem.initial.front().temperature
                       : fixed != problem.conditions.end() ? &fixed->value
                                                           : nullptr;
  const auto* formula = value != nullptr ? std::get_if<Expression>(&value->source) : nullptr;
  const double found =
      formula != nullptr ? (*formula)({domain.mesh().points.front()}) : std::nan("");
  constexpr double room_in_kelvin = 293;
  return std::isfinite(found) ? found : room_in_kelvin;
}

/// Only their ratios matter, unless there are contacts.
TriangleValues typical_conductivities(const Domain& domain, const Problem& problem,
                                      const TriangleMaterials& materials, double temperature) {
  if (materials.varying.empty()) {
    return materials.conductivity;
  }
  const auto usable = [](double value) { return ranges::positive.holds(value) ? value : 1; };
  if (problem.material.layers.size() == 1 && is_uniform_in_space(materials.varying.front().value)) {
    const std::vector<Bytecode> code =
        LayeredValue(domain, {{domain.find_region(region::all), &materials.varying.front().value}})
            .on(std::array{0});
    return TriangleValues(usable(Quadrature(code.front())({.temperature = temperature})));
  }
  std::vector<double> values = conductivities_now(
      domain, materials, 0, std::vector<double>(domain.mesh().points.size(), temperature));
  std::ranges::transform(values, values.begin(), usable);
  return TriangleValues(std::move(values));
}

/// Adds the contacts and the outlines of fixed regions to `conductances`, and notes for the
/// estimate of the error what only the cells can tell.
EdgeChanges connect(const Domain& domain, const Problem& problem,
                    const PlacedConditions& conditions, const Cells& cells, double temperature,
                    Buckets<Neighbour>& conductances, Assembly& assembly) {
  const TriangleMaterials& materials = assembly.materials;
  const TriangleValues conductivities =
      typical_conductivities(domain, problem, materials, temperature);
  assembly.contacts = place_contacts(domain, problem, conductivities, materials.thickness);
  ErrorModel& model = assembly.error_model;
  model.add_conditions(domain, problem, conditions.fixed_by(), conductances);
  model.add_contacts(assembly.contacts);
  model.add_cells(domain, problem, cells, conductivities, materials.thickness);

  EdgeChanges changes;
  conditions.reach_outlines(conductances, changes);
  std::vector<Edge> ties;
  for (const PlacedContact& contact : assembly.contacts) {
    changes.add(contact);
    for (const ContactLink& link : contact.links) {
      ties.push_back({link.difference.unknowns.front(), link.difference.unknowns.back()});
    }
  }
  changes.apply(conductances);
  assembly.parts = find_parts(domain.mesh(), ties);
  return changes;
}

RowOrder octree_order_of(const Domain& domain) {
  if (domain.memory() == nullptr) {
    return octree_order(domain.mesh());
  }
  std::optional<RowOrder>& kept = domain.memory()->octree_order;
  if (!kept) {
    kept = octree_order(domain.mesh());
  }
  return *kept;
}

void mark_rows(const PackedPhysics& physics, PackedOperator& packed, Assembly& assembly) {
  assembly.is_fixed.resize(assembly.area.size());
  assembly.has_feedback.resize(assembly.area.size());
  for (const PackedTerm& condition : physics.conditions) {
    assembly.fixed_capacity.push_back(
        condition.law == Law::fixed
            ? std::reduce(condition.weights.begin(), condition.weights.end())
            : 0);
    if (condition.law != Law::fixed && !condition.value.uses_temperature) {
      continue;
    }
    for (const Index row : condition.rows) {
      const Index vertex = assembly.order.vertex_of_row[row];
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

/// Its slope in T stays as it is between breakpoints, and the rest changes in a straight line.
bool is_straight(const Condition& condition, TimeDependence dependence) {
  const bool is_slope = condition.type == ConditionType::convection;
  return time_dependence_of(condition.ambient) <= TimeDependence::straight &&
         dependence <= (is_slope ? TimeDependence::constant : TimeDependence::straight);
}

/// All that the problem itself says. `dependences` has that of each condition's value.
EquationTraits describe(const Problem& problem, const std::vector<TimeDependence>& dependences,
                        const TriangleMaterials& materials, const SolverSettings& settings,
                        const Device& device) {
  const bool is_single = settings.precision == Precision::float32;
  EquationTraits traits{
      .is_linear =
          std::ranges::count(problem.conditions, ConditionType::radiation, &Condition::type) == 0,
      .has_varying_conduction = !materials.varying.empty(),
      .is_plain_diffusion = problem.conditions.empty() && materials.varying.empty(),
      .rounding = is_single ? std::numeric_limits<float>::epsilon()
                            : std::numeric_limits<double>::epsilon(),
      .least_value = is_single ? 1e-24 : 1e-200,
      .tolerance = settings.tolerance,
      .is_on_gpu = device.kind() == "cuda"};
  const auto include = [&](const Value& value) {
    traits.is_linear = traits.is_linear && !value.uses(Variable::temperature);
    traits.depends_on_time = traits.depends_on_time || value.uses(Variable::time);
    traits.is_constant_between_breakpoints = traits.is_constant_between_breakpoints &&
                                             time_dependence_of(value) == TimeDependence::constant;
  };
  for (const VaryingConductivity& law : materials.varying) {
    include(law.value);
  }
  traits.has_timed_conduction = !traits.is_constant_between_breakpoints;
  traits.is_straight_between_breakpoints = !traits.has_timed_conduction;
  for (Index index = 0; const Condition& condition : problem.conditions) {
    include(condition.value);
    include(condition.ambient);
    traits.has_reaction = traits.has_reaction || condition.value.uses(Variable::temperature);
    const bool is_source = condition.type == ConditionType::flux ||
                           condition.type == ConditionType::power ||
                           condition.type == ConditionType::rate;
    if (is_source && !condition.value.uses(Variable::temperature) &&
        dependences[index] == TimeDependence::curved) {
      traits.timed_sources.push_back(index);
    }
    traits.is_straight_between_breakpoints =
        traits.is_straight_between_breakpoints && is_straight(condition, dependences[index]);
    ++index;
  }
  return traits;
}

/// A guess, from before the method is chosen. Only speed depends on it.
bool expects_patches(const Problem& problem, const SolverSettings& settings,
                     const EquationTraits& traits) {
  return !problem.time.steady && settings.method != Method::implicit &&
         allows_patches(settings.kernel) &&
         (!traits.is_on_gpu || (traits.has_exact_steps() && !traits.has_varying_conduction));
}

void start_field(const std::vector<double>& temperatures, Assembly& assembly) {
  HeatEquation& equation = *assembly.equation;
  std::vector<double> stored = assembly.order.to_rows(temperatures);
  parallel_for(stored.size(),
               [&](std::size_t row) { stored[row] = equation.scale().stored(stored[row]); });
  assembly.field = equation.backend().make_field();
  equation.backend().upload(stored, assembly.field);
  equation.enter(0, assembly.field);
}

}  // namespace

Assembly assemble(const Domain& domain, const Problem& problem, const SolverSettings& settings,
                  const Device& device, PhaseClock& clock) {
  clock.enter("assemble");
  const TriangleMesh& mesh = domain.mesh();
  Assembly assembly{.materials = assign_materials(domain, problem.material)};
  const TriangleMaterials& materials = assembly.materials;
  const PlacedConditions conditions(domain, problem);
  const double typical = typical_temperature(domain, problem);
  const std::vector<Blend> blends =
      find_blends(domain, problem.material, typical, assembly.unresolved);

  ConstrainedEdges borders(domain, problem.material, materials);
  const std::vector<std::array<double, 3>> lengths = isotropic_lengths(mesh, materials);
  FlipRules rules{.lengths = lengths};
  if (!borders.empty()) {
    rules.is_border = std::cref(borders);
  }
  conditions.protect_edges(rules);
  // Large lists go as soon as they can, since this is when a run holds the most memory.
  const std::vector<const Region*> partial_loads = conditions.partial_loads();
  const bool loads_differ = !partial_loads.empty() || !blends.empty() || !lengths.empty();
  Triangulator triangulator(domain);
  auto cells = triangulator.cells(Triangulator::Use::conduction, rules, borders);
  if (!loads_differ) {
    triangulator.finish();
  }
  // A negative conductance is exact for a linear field, but its undershoot could seed a reaction.
  Buckets<Neighbour> conductances = assemble_conductances(
      *cells, materials,
      std::ranges::any_of(problem.conditions, is_reaction) ? BoolArray(mesh.points.size())
                                                           : held_vertices(mesh, borders, rules));
  const EdgeChanges changes =
      connect(domain, problem, conditions, *cells, typical, conductances, assembly);
  auto varying_cells = materials.varying.empty() ? nullptr : cells;
  // Conduction may flip across the outline of a load, and so keeps its weights positive there.
  // Capacities and loads may not, and should not reach as far as anisotropic cells do, so then they
  // get cells of their own.
  if (loads_differ) {
    bar_flips(partial_loads, blends, borders);
    rules.lengths = {};
    rules.is_border = std::cref(borders);
    cells.reset();
    cells = triangulator.cells(Triangulator::Use::loads, rules, borders);
    triangulator.finish();
  }
  apply_blends(blends, mesh.triangle_count(), assembly.materials);
  assembly.error_model.add_blends(mesh, blends);
  lump(*cells, domain, assembly);

  clock.enter("pack");
  assembly.order = octree_order_of(domain);
  std::vector<TimeDependence> dependences(problem.conditions.size());
  std::ranges::transform(problem.conditions, dependences.begin(), time_dependence_of,
                         &Condition::value);
  // Patches sort their own rows by valence, and read the fields fastest in the octree's order.
  if (!expects_patches(problem, settings,
                       describe(problem, dependences, materials, settings, device))) {
    assembly.order = group_by_valence(std::move(assembly.order), conductances);
  }
  Schedule schedule(problem.time.frame_times.back());
  PackedPhysics physics{.kelvin_offset = problem.temperature_unit == TemperatureUnit::celsius
                                             ? ranges::celsius_zero
                                             : 0,
                        .conditions = conditions.pack(*cells, materials, assembly.capacity,
                                                      assembly.order, settings.mesh_tolerance,
                                                      schedule, assembly.unresolved, dependences)};
  EquationTraits traits = describe(problem, dependences, materials, settings, device);
  cells.reset();
  assembly.error_model.sort_into_blocks(assembly.order);
  add_roughness(domain, problem, conductances, assembly.error_model);
  PackedOperator packed = pack(conductances, assembly.capacity, assembly.area, assembly.order);
  traits.conduction_bound =
      varying_cells ? 0 : spectral_radius_bound(conductances, assembly.capacity);
  conductances = {};
  mark_rows(physics, packed, assembly);
  const std::vector<double> temperatures =
      initial_temperatures(domain, problem, materials, physics, schedule, assembly.unresolved);
  assembly.error_model.add_unresolved(mesh, assembly.unresolved);
  assembly.error_model.add_unresolved(mesh, unresolved_regions(domain, problem, 1));
  choose_scale(temperatures, assembly.capacity, schedule, settings.precision, physics);
  if (varying_cells) {
    pack_varying_conductivities(domain, *varying_cells, materials, changes, assembly.order,
                                problem.time.frame_times.back(), packed, schedule, physics);
    varying_cells.reset();
  }

  const std::vector<double>& capacity = assembly.capacity;
  traits.rows = count_of(capacity);
  for (std::size_t slice = 1; slice < packed.slice_starts.size(); ++slice) {
    traits.most_neighbours = std::max(traits.most_neighbours,
                                      packed.slice_starts[slice] - packed.slice_starts[slice - 1]);
  }
  traits.least_capacity = extremes_over(traits.rows, [&](Index i) { return capacity[i]; }).lowest;
  traits.total_capacity = parallel_sum(traits.rows, [&](Index i) { return capacity[i]; });
  std::unique_ptr<Backend> backend = device.load(packed, settings.precision, settings.kernel);
  packed = {};
  assembly.equation = std::make_unique<HeatEquation>(std::move(backend), std::move(physics),
                                                     std::move(schedule), traits);
  start_field(temperatures, assembly);
  return assembly;
}

}  // namespace surfheat
