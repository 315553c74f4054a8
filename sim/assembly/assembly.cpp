#include "sim/assembly/assembly.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "kernels/parallel.hpp"
#include "sim/assembly/conditions.hpp"
#include "sim/assembly/conduction.hpp"
#include "sim/assembly/flip_borders.hpp"
#include "sim/assembly/initial.hpp"
#include "sim/assembly/triangulator.hpp"
#include "sim/assembly/varying_conduction.hpp"
#include "sim/extremes.hpp"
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
Flags held_vertices(const TriangleMesh& mesh, const FlipBorders& borders, const FlipRules& rules) {
  Flags is_held =
      rules.lengths.empty() ? borders.vertices_on(mesh) : Flags(true, mesh.points.size());
  parallel_for(rules.uninsulated.size(), [&](std::size_t vertex) {
    is_held[vertex] = is_held[vertex] || rules.uninsulated[vertex];
  });
  return is_held;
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

bool has_feedback(const PackedCondition& condition) {
  return condition.law == Law::radiation || condition.value.uses_temperature;
}

void mark_rows(const PackedPhysics& physics, PackedOperator& packed, Assembly& assembly) {
  assembly.is_fixed.resize(assembly.area.size());
  assembly.has_feedback.resize(assembly.area.size());
  for (const PackedCondition& condition : physics.conditions) {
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

/// Calls `visit(value)` for each value of the conditions, and each conductivity that is one value.
template <class Visit>
void for_each_running_value(const Problem& problem, const Visit& visit) {
  for (const Condition& condition : problem.conditions) {
    visit(condition.value);
    visit(condition.ambient);
  }
  for (const MaterialProperties& layer : problem.material.layers) {
    if (const Value* value = layer.conduction ? std::get_if<Value>(&*layer.conduction) : nullptr) {
      visit(*value);
    }
  }
}

bool changes_between_corners(const Value& value) {
  const auto* table = std::get_if<Table>(&value.source);
  return value.uses(Variable::time) &&
         (table == nullptr || table->interpolation != Interpolation::step);
}

/// It is constant in time, or straight from corner to corner.
bool is_ramp(const Value& value) {
  return !value.uses(Variable::time) || std::holds_alternative<Table>(value.source);
}

/// Its slope in T stays as it is between corners, and the rest changes in a straight line.
bool is_straight(const Condition& condition) {
  return is_ramp(condition.ambient) &&
         (condition.type == ConditionType::convection ? !changes_between_corners(condition.value)
                                                      : is_ramp(condition.value));
}

/// A guess, from before the method is chosen. Only speed depends on it.
bool expects_patches(const Problem& problem, const SolverSettings& settings) {
  bool is_listed =
      !problem.time.steady && settings.method != Method::implicit &&
      allows_patches(settings.kernel) &&
      std::ranges::count(problem.conditions, ConditionType::radiation, &Condition::type) == 0;
  for_each_running_value(problem, [&](const Value& value) {
    is_listed = is_listed && !value.uses(Variable::temperature) && is_ramp(value);
  });
  return is_listed;
}

EquationFacts describe(const Problem& problem, const PackedPhysics& physics,
                       const Assembly& assembly, Precision precision) {
  const std::vector<double>& capacity = assembly.capacity;
  EquationFacts facts{
      .rows = count_of(capacity),
      .least_capacity =
          extremes_over(capacity.size(), [&](std::size_t i) { return capacity[i]; }).lowest,
      .total_capacity = parallel_sum(capacity.size(), [&](std::size_t i) { return capacity[i]; }),
      .is_linear = std::ranges::none_of(physics.conditions, has_feedback),
      .is_plain_diffusion = physics.conditions.empty() && physics.conductivities.empty(),
      .rounding = precision == Precision::float32 ? std::numeric_limits<float>::epsilon()
                                                  : std::numeric_limits<double>::epsilon()};
  for_each_running_value(problem, [&](const Value& value) {
    facts.is_linear = facts.is_linear && !value.uses(Variable::temperature);
    facts.is_constant_between_corners =
        facts.is_constant_between_corners && !changes_between_corners(value);
  });
  for (const VaryingConductivity& law : assembly.materials.varying) {
    facts.has_timed_conduction = facts.has_timed_conduction || changes_between_corners(law.value);
  }
  facts.is_straight_between_corners =
      !facts.has_timed_conduction && std::ranges::all_of(problem.conditions, is_straight);
  return facts;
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
                  const Device& device, Notices& notices, PhaseClock& clock) {
  clock.enter("assemble");
  const TriangleMesh& mesh = domain.mesh();
  Assembly assembly{.materials = assign_materials(domain, problem.material)};
  const TriangleMaterials& materials = assembly.materials;
  const PlacedConditions conditions(domain, problem);

  const std::vector<std::array<double, 3>> lengths = isotropic_lengths(mesh, materials);
  FlipBorders borders(domain, problem.material, materials);
  FlipRules rules{.lengths = lengths};
  if (!borders.empty()) {
    rules.is_border = std::cref(borders);
  }
  conditions.protect_edges(rules);
  // Large lists go as soon as they can, since this is when a run holds the most memory.
  const std::vector<const Region*> partial_loads = conditions.partial_loads();
  Triangulator triangulator(domain);
  auto cells = triangulator.cells(Triangulator::Use::conduction, rules, borders);
  if (partial_loads.empty()) {
    triangulator.finish();
  }
  Buckets<Neighbour> conductances = assemble_conductances(
      *cells, materials, held_vertices(mesh, borders, rules), conditions.fixed_by(), notices);
  auto varying_cells = materials.varying.empty() ? nullptr : cells;
  // Conduction may flip across the outline of a load, and so keeps its weights positive there.
  // Capacities and loads may not, so where there is such an outline they get cells of their own.
  if (!partial_loads.empty()) {
    for (const Region* region : partial_loads) {
      borders.add_outline(region->triangles);
    }
    rules.is_border = std::cref(borders);
    cells.reset();
    cells = triangulator.cells(Triangulator::Use::loads, rules, borders);
    triangulator.finish();
  }
  lump(*cells, domain, assembly);

  clock.enter("pack");
  assembly.order = octree_order_of(domain);
  // Patches sort their own rows by valence, and read the fields fastest in the octree's order.
  if (!expects_patches(problem, settings)) {
    assembly.order = group_by_valence(std::move(assembly.order), conductances);
  }
  Schedule schedule(problem.time.frame_times.back());
  PackedPhysics physics{.kelvin_offset = problem.temperature_unit == TemperatureUnit::celsius
                                             ? ranges::celsius_zero
                                             : 0,
                        .conditions = conditions.pack(*cells, materials, assembly.order, schedule)};
  cells.reset();
  PackedOperator packed = pack(conductances, assembly.capacity, assembly.area, assembly.order);
  const double conduction_bound = fastest_rate_bound(conductances, assembly.capacity);
  conductances = {};
  if (varying_cells) {
    pack_varying_conductivities(domain, *varying_cells, materials, packed, assembly.order, schedule,
                                physics);
    varying_cells.reset();
  }
  mark_rows(physics, packed, assembly);

  const std::vector<double> temperatures = initial_temperatures(domain, problem, physics, schedule);
  physics.scale = choose_scale(temperatures, assembly.capacity, physics, schedule);
  EquationFacts facts = describe(problem, physics, assembly, settings.precision);
  facts.is_on_gpu = device.kind() == "cuda";
  facts.conduction_bound = conduction_bound;
  assembly.equation = std::make_unique<HeatEquation>(
      device.load(packed, settings.precision, settings.kernel), physics, schedule, facts);
  start_field(temperatures, assembly);
  return assembly;
}

}  // namespace surfheat
