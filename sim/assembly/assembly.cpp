#include "sim/assembly/assembly.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "core/parallel.hpp"
#include "sim/adaptation/outlines.hpp"
#include "sim/adaptation/roughness.hpp"
#include "sim/assembly/conditions.hpp"
#include "sim/assembly/conduction.hpp"
#include "sim/assembly/constrained_edges.hpp"
#include "sim/assembly/initial.hpp"
#include "sim/assembly/layers.hpp"
#include "sim/assembly/network.hpp"
#include "sim/assembly/node_conduction.hpp"
#include "sim/assembly/triangulator.hpp"
#include "sim/assembly/values.hpp"
#include "sim/assembly/varying_conduction.hpp"
#include "sim/formulas/tree.hpp"
#include "sim/heat_flux.hpp"
#include "sim/radiation/sunlight.hpp"
#include "sim/ranges.hpp"
#include "sim/setup_memory.hpp"
#include "sim/wall/layers.hpp"
#include "sim/wall/wall_plan.hpp"

namespace surfheat {
namespace {

/// J/K, at each unknown.
Mirrored<double> lumped_capacities(const Cells& cells, const Domain& domain,
                                   const TriangleMaterials& materials) {
  const double metres = domain.metres();
  return cells.lumped(
      [&](Index triangle) { return metres * metres * materials.capacity(triangle); },
      materials.has_one_capacity());
}

/// Where the rules may keep an edge from being flipped.
BoolArray held_vertices(const TriangleMesh& mesh, const ConstrainedEdges& borders,
                        const FlipRules& rules) {
  if (borders.empty() && rules.uninsulated.empty()) {
    return {};
  }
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

/// Only their ratios matter, unless there are contacts.
TriangleValues typical_conductivities(const Domain& domain, const Problem& problem,
                                      const TriangleMaterials& materials, double temperature) {
  if (materials.varying.empty()) {
    return materials.conductivity;
  }
  const auto usable = [](double value) { return ranges::positive.holds(value) ? value : 1; };
  if (problem.material.layers.size() == 1 && is_uniform_in_space(materials.varying.front().value)) {
    return TriangleValues(
        conductivity_at(materials.varying.front().value, {.temperature = temperature}));
  }
  std::vector<double> values = conductivities_now(
      domain, materials, 0, std::vector<double>(domain.mesh().points.size(), temperature));
  std::ranges::transform(values, values.begin(), usable);
  return TriangleValues(std::move(values));
}

std::vector<Value> laws_of(const TriangleMaterials& materials) {
  std::vector<Value> laws(materials.varying.size());
  std::ranges::transform(materials.varying, laws.begin(), &VaryingConductivity::value);
  return laws;
}

TriangleMaterials with_conductivities(TriangleMaterials materials, TriangleValues conductivities) {
  materials.conductivity = std::move(conductivities);
  return materials;
}

/// Adds the contacts and the outlines of fixed regions to `conductances`, and notes for the
/// estimate of the error what only the cells can tell.
EdgeChanges connect(const Domain& domain, const Problem& problem,
                    const PlacedConditions& conditions, const Cells& cells,
                    const TriangleValues& conductivities, bool adds_contacts,
                    Buckets<Neighbour>& conductances, Assembly& assembly) {
  const TriangleMaterials& materials = assembly.materials;

  assembly.contacts = place_contacts(domain, problem, conductivities, materials.thickness);
  ErrorModel& model = assembly.error_model;
  model.add_conditions(domain, problem, conditions.fixed_by(), conductances);
  model.add_contacts(assembly.contacts);
  model.add_cells(domain, problem, cells, conductivities, materials.thickness);

  EdgeChanges changes;
  conditions.reach_outlines(conductances, changes);
  std::vector<Edge> ties;
  for (const PlacedContact& contact : assembly.contacts) {
    if (adds_contacts) {
      changes.add(contact);
    }
    for (const ContactLink& link : contact.links) {
      ties.push_back({link.difference.unknowns.front(), link.difference.unknowns.back()});
    }
  }
  changes.apply(conductances);
  assembly.parts = find_parts(domain.placed(cells.processor), ties);
  return changes;
}

RowOrder octree_order_of(const Domain& domain, Processor processor) {
  if (domain.memory() == nullptr) {
    return octree_order(domain.placed(processor));
  }
  std::optional<RowOrder>& kept = domain.memory()->octree_order;
  if (!kept) {
    kept = octree_order(domain.placed(processor));
  }
  return *kept;
}

RowOrder choose_order(const Domain& domain, const FieldSetup& setup, const Network& network,
                      const Buckets<Neighbour>& conductances) {
  if (setup.common != nullptr && setup.common->order) {
    return *setup.common->order;
  }
  // Patches sort their own rows by valence, and read the fields fastest in the octree's order.
  RowOrder order = octree_order_of(domain, setup.processor);
  if (network.expects_patches(setup)) {
    return order;
  }
  return group_by_valence(order, conductances, setup.processor);
}

std::vector<double> capacities_of(const Material& material, const Domain& domain,
                                  const Cells& cells, double temperature) {
  Assembly own{.materials = assign_materials(domain, material)};
  apply_blends(find_blends(domain, material, temperature, own.unresolved),
               domain.mesh().triangle_count(), own.materials);
  return lumped_capacities(cells, domain, own.materials).to_vector();
}

/// Each field may flip other edges. What one species loses, another must gain on the same area.
void share_areas(const Domain& domain, CommonRows& common, std::vector<PackedTerm>& terms,
                 Assembly& assembly) {
  if (!common.order) {
    common.order = assembly.order;
    common.area = assembly.area;
    return;
  }
  const RawVector<Index>& unknown_of_row = assembly.order.vertex_of_row.host();
  const RawVector<double>& own = assembly.area.host();
  const RawVector<double>& area = common.area.host();
  for (PackedTerm& term : terms) {
    parallel_for(term.rows.size(), [&](std::size_t site) {
      const Index unknown = unknown_of_row[term.rows[site]];
      term.weights[site] *= area[unknown] / own[unknown];
    });
  }
  assembly.area = common.area;
  assembly.capacity = tabulate(
      area.size(), [&](std::size_t i) { return domain.metres() * domain.metres() * area[i]; });
}

}  // namespace

void Assembly::leave_gpu() {
  area.leave_gpu();
  capacity.leave_gpu();
  parts.of_vertex.leave_gpu();
  order.vertex_of_row.leave_gpu();
  order.row_of_vertex.leave_gpu();
  error_model.cells.leave_gpu();
  error_model.cells_of_block.leave_gpu();
}

Network assemble(const Domain& domain, const FieldSetup& setup, Assembly& assembly) {
  const Problem& problem = setup.problem;
  const SolverSettings& settings = setup.settings;
  PhaseClock& clock = setup.clock;
  const int wall_layers = setup.wall_layers;
  clock.enter("assemble");
  const TriangleMesh& mesh = domain.mesh();
  assembly.materials = assign_materials(domain, problem.material);
  const PlacedConditions conditions(domain, problem);
  const double typical = setup.typical;
  const std::vector<Blend> blends =
      find_blends(domain, problem.material, typical, assembly.unresolved);
  const TriangleMaterials& materials = assembly.materials;
  Network network(setup, laws_of(materials));
  // Blends change the materials.
  InitialField initial(domain, problem, materials, blends.empty() ? setup.processor : Processor{});

  ConstrainedEdges borders(domain, problem.material, materials);
  const std::vector<std::array<double, 3>> lengths = isotropic_lengths(mesh, materials);
  FlipRules rules{.lengths = lengths};
  if (!borders.empty()) {
    rules.is_border = std::cref(borders);
  }
  conditions.protect_edges(rules);
  const std::vector<const Region*> partial_loads = conditions.partial_loads();
  const bool loads_differ = !partial_loads.empty() || !blends.empty() || !lengths.empty();
  Triangulator triangulator(domain, setup.processor);
  auto cells = triangulator.cells(Triangulator::Use::conduction, rules, borders);
  if (!loads_differ) {
    domain.release_rings();
  }
  const bool is_layered = wall_layers > 1;
  const TriangleValues conductivities = typical_conductivities(domain, problem, materials, typical);
  // A negative conductance is exact for a linear field, but its undershoot could seed a reaction.
  Buckets<Neighbour> conductances = assemble_conductances(
      *cells, is_layered ? with_conductivities(materials, conductivities) : materials,
      setup.common != nullptr || std::ranges::any_of(problem.conditions, is_reaction)
          ? BoolArray()
          : held_vertices(mesh, borders, rules));
  const EdgeChanges changes = connect(domain, problem, conditions, *cells, conductivities,
                                      !is_layered, conductances, assembly);
  if (!materials.varying.empty()) {
    network.pack_laws = [&, cells](PackedOperator& packed, Schedule& schedule,
                                   PackedPhysics& physics) {
      pack_varying_conductivities(domain, *cells, materials, changes, assembly.order,
                                  schedule.end_time(), packed, schedule, physics);
    };
  }

  // Conduction may flip across the outline of a load, and so keeps its weights positive there.
  // Capacities and loads may not, and should not reach as far as anisotropic cells do, so then they
  // get cells of their own.
  if (loads_differ) {
    bar_flips(partial_loads, blends, borders);
    rules.lengths = {};
    rules.is_border = std::cref(borders);
    cells.reset();
    cells = triangulator.cells(Triangulator::Use::loads, rules, borders);
  }
  apply_blends(blends, mesh.triangle_count(), assembly.materials);
  assembly.error_model.add_blends(mesh, blends);
  add_roughness(domain, domain.placed(setup.processor), problem, conductances,
                assembly.error_model);

  clock.enter("pack");
  assembly.order = choose_order(domain, setup, network, conductances);
  domain.release();  // Before the next lists, since a GPU holds the most here.
  assembly.area = cells->lumped([](Index /*triangle*/) { return 1.0; }, true);
  assembly.capacity = lumped_capacities(*cells, domain, materials);
  network.capacity_laws = capacity_laws(setup.material, typical, [&](const Material& part) {
    return capacities_of(part, domain, *cells, typical);
  });
  network.physics.conditions = conditions.pack(
      cells.get(), is_layered, materials, assembly.capacity, assembly.order,
      settings.mesh_tolerance, network.schedule, assembly.unresolved, network.dependences);
  if (setup.common != nullptr) {
    share_areas(domain, *setup.common, network.physics.conditions, assembly);
  }
  assembly.radiation = place_radiation(
      domain, problem, setup.sight, settings.mesh_tolerance, assembly.order.row_of_vertex,
      [&](Index i) { return conditions.footprint_of(i, materials); }, network, assembly.unresolved,
      clock);
  const WallPlan wall = plan_wall(domain, problem, *cells, materials, conductivities, wall_layers,
                                  assembly.radiation.front_shares);
  cells.reset();
  assembly.error_model.sort_into_blocks(assembly.order);
  std::vector<bool> is_at_jumps = excuse_shadow_edges(domain, problem, conductivities,
                                                      materials.thickness, assembly.error_model);
  if (!is_layered) {
    network.packed =
        pack(conductances, assembly.capacity, assembly.area, assembly.order, setup.processor);
  }
  network.temperatures = initial.take(network.physics, network.schedule, assembly.unresolved);
  if (!setup.is_mobile) {
    keep_sharp(domain, problem, assembly.capacity, settings.mesh_tolerance, network.temperatures,
               assembly.unresolved);
  }
  assembly.error_model.add_unresolved(mesh, assembly.unresolved);
  assembly.error_model.add_unresolved(mesh, unresolved_regions(domain, problem, 1));
  if (is_layered) {
    network.packed =
        add_layers(domain, problem, wall, wall_layers, conductances, network, assembly);
  }
  // Large lists go as soon as they can, since this is when a run holds the most memory.
  conductances = {};
  if (!is_layered && !wall.conductances.empty()) {
    assembly.thin_wall = std::make_unique<ThinWallGauge>(problem, wall, network.physics, assembly,
                                                         std::move(is_at_jumps));
  }
  finish_network(domain, setup, network, assembly);
  return network;
}

}  // namespace surfheat
