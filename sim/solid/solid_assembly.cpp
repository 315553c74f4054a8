#include "sim/solid/solid_assembly.hpp"

#include <algorithm>

#include "core/parallel_sets.hpp"
#include "sim/adaptation/outlines.hpp"
#include "sim/assembly/conditions.hpp"
#include "sim/assembly/initial.hpp"
#include "sim/solid/volume_loads.hpp"

namespace surfheat {
namespace {

/// About as many watts pass through each condition, so the flux goes as one over the area.
SurfaceUse use_of_surface(const SolidDomain& solid, const Problem& problem,
                          const PlacedConditions& conditions) {
  const TriangleMesh& mesh = solid.domain().mesh();
  const std::vector<double>& exposed = solid.touching().exposed;
  const auto exposed_share = [&](Index i) { return exposed.empty() ? 1 : exposed[i]; };
  SurfaceUse use{conditions.fixed_by(), BoolArray(mesh.triangles.size()),
                 filled(mesh.triangles.size(), 0.0)};
  const auto add_flux = [&](const auto& share_of) {
    const double area = parallel_sum(mesh.triangle_count(), [&](Index i) {
      return share_of(i) > 0 ? share_of(i) * triangle_area(mesh.corners(i)) : 0;
    });
    parallel_for(area > 0 ? mesh.triangle_count() : 0,
                 [&](Index i) { use.fluxes[i] += share_of(i) / area; });
  };
  for (const Condition& condition : problem.conditions) {
    if (acts_inside(condition)) {
      continue;
    }
    const Region& region = *solid.domain().find_region(condition.region);
    if (condition.type == ConditionType::fixed) {
      parallel_for(region.triangles.size(), [&](std::size_t i) {
        use.is_held[region.triangles[i]] =
            std::ranges::all_of(mesh.triangles[region.triangles[i]],
                                [&](Index vertex) { return use.fixed_by[vertex] != no_index; });
      });
      continue;
    }
    const BoolArray is_whole = region.whole_triangles(mesh);
    add_flux([&](Index i) {
      const RegionPart* part = is_whole[i] ? nullptr : region.part_of(i);
      return exposed_share(i) *
             (is_whole[i] ? 1 : (part != nullptr ? std::max(part->cover.mean(), 1e-9) : 0));
    });
  }
  return use;
}

/// The conditions on the surface are placed as a shell's are, among the vertices that have nodes.
void pack_conditions(const SolidModel& model, const SolidNetwork& links,
                     const VolumeSpreader& spreader, const PlacedConditions& conditions,
                     const Problem& problem, double mesh_tolerance, Network& network,
                     Assembly& assembly) {
  const Index vertices = model.solid.site_of(0);
  const std::vector<Index>& rows = model.row_of_site;
  RawVector<Index> vertex_of_row = filled(links.nodes, no_index);
  Mirrored<double> capacity = filled(vertices, 0.0);
  parallel_for(vertices, [&](Index vertex) {
    if (rows[vertex] != rows[vertices + model.home_cells[vertex]]) {
      vertex_of_row[rows[vertex]] = vertex;
      capacity[vertex] = assembly.capacity[links.node_of_site[vertex]];
    }
  });
  RowOrder order;
  order.vertex_of_row = collect<Index>(links.nodes, [&](Index row, std::vector<Index>& found) {
    if (vertex_of_row[row] != no_index) {
      found.push_back(vertex_of_row[row]);
    }
  });
  std::vector<PackedTerm>& terms = network.physics.conditions;
  terms = conditions.pack(nullptr, false, TriangleMaterials(), capacity, order, mesh_tolerance,
                          network.schedule, assembly.unresolved, network.dependences);
  for (Index i = 0; i < count_of(terms); ++i) {
    std::vector<Index>& own = terms[i].rows;
    parallel_for(own.size(), [&](std::size_t k) { own[k] = rows[order.vertex_of_row[own[k]]]; });
    if (acts_inside(problem.conditions[i])) {
      terms[i] = pack_volume_load(model, spreader, problem, i, assembly.order, network.schedule);
    }
  }
}

/// For each row, the lowest of its connected part.
RawVector<Index> lowest_rows_in(const PackedOperator& packed) {
  const Index nodes = packed.rows();
  ConcurrentSets sets(nodes);
  parallel_for(nodes, [&](Index row) {
    packed.for_each_entry(row, [&](Index entry) {
      if (packed.neighbours[entry] < row) {
        sets.merge(row, packed.neighbours[entry]);
      }
    });
  });
  return tabulate(nodes, [&](Index row) { return sets.find(row); });
}

Parts parts_by_node(const RawVector<Index>& lowest_rows, const RowOrder& order) {
  const std::vector<Index> firsts =
      indices_where(count_of(lowest_rows), [&](Index row) { return lowest_rows[row] == row; });
  Parts parts{count_of(firsts), filled<Index>(lowest_rows.size(), 0)};
  parallel_for(parts.count > 1 ? count_of(lowest_rows) : 0, [&](Index row) {
    parts.of_vertex[order.vertex_of_row[row]] =
        static_cast<Index>(std::ranges::lower_bound(firsts, lowest_rows[row]) - firsts.begin());
  });
  return parts;
}

/// The fixed vertices that share a triangle, which is all that an ErrorModel asks of neighbours.
Buckets<Neighbour> fixed_neighbours(const TriangleMesh& mesh, const std::vector<Index>& fixed_by) {
  const std::vector<Index> near = indices_where(mesh.triangle_count(), [&](Index triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    return std::max({fixed_by[a], fixed_by[b], fixed_by[c]}) != no_index;
  });
  return {mesh.vertex_count(), count_of(near), [&](Index i, const auto& put) {
            const Index triangle = near[i];
            for (int k = 0; k < 3; ++k) {
              const Index from = mesh.triangles[triangle][k];
              const Index to = mesh.triangles[triangle][(k + 1) % 3];
              if (fixed_by[from] != no_index && fixed_by[to] != no_index) {
                put(from, Neighbour{to});
              }
            }
          }};
}

Mirrored<double> node_capacities(const SolidDomain& solid, const CellMaterials& materials,
                                 const VolumeSpreader& spreader) {
  const RawVector<Index>& all = solid.region(region::all).cells;
  const double cubic_metres = std::pow(solid.domain().metres(), 3);
  return spreader.spread(all, [&](std::size_t i) {
    return cubic_metres * solid.cells().volume(all[i]) * materials.capacities[all[i]];
  });
}

void weigh_nodes(const SolidModel& model, const VolumeSpreader& spreader, PackedOperator& packed,
                 Assembly& assembly) {
  const SolidCells& cells = model.solid.cells();
  const RawVector<Index>& all = model.solid.region(region::all).cells;
  assembly.capacity = node_capacities(model.solid, model.materials, spreader);
  weigh_rows(Processor{}, assembly.capacity,
             spreader.spread(all, [&](std::size_t i) { return cells.volume(all[i]); }),
             assembly.order, packed);
}

void share(SharedNodes& shared, const SolidModel& model, SolidNetwork& links) {
  if (shared.home_cells.empty()) {
    shared.home_cells = model.home_cells;
    shared.loans = links.loans;
    shared.order = links.order;
  }
  links.loans = shared.loans;
}

NodeConduction conduction_by_cell(const SolidModel& model, const VolumeSpreader& spreader,
                                  Index nodes) {
  const CellMaterials& materials = model.materials;
  return {
      materials.laws,
      tabulate(nodes, [&](Index node) { return materials.law_of_cell[spreader.cell_of(node)]; }),
      tabulate(nodes, [&](Index node) { return materials.along(spreader.cell_of(node), 0); }),
      [&](Index node) { return model.solid.cells().centroid(spreader.cell_of(node)); },
      materials.temperature};
}

}  // namespace

Problem on_surface(const Problem& problem) {
  Problem surface{.time = problem.time};
  std::ranges::remove_copy_if(problem.conditions, std::back_inserter(surface.conditions),
                              acts_inside);
  return surface;
}

std::shared_ptr<SharedNodes> share_nodes(const SolidDomain& solid, const Problem& problem) {
  const PlacedConditions conditions(solid.domain(), problem, solid.touching().exposed);
  const auto mobile = std::ranges::count_if(problem.species, &Species::is_mobile);
  return std::make_shared<SharedNodes>(
      SharedNodes{use_of_surface(solid, problem, conditions).active_vertices(solid.domain().mesh()),
                  mobile + (problem.has_temperature ? 1 : 0) > 1});
}

Network assemble_solid(const SolidDomain& solid, const FieldSetup& setup, Assembly& assembly) {
  const Problem& problem = setup.problem;
  const SolverSettings& settings = setup.settings;
  PhaseClock& clock = setup.clock;
  clock.enter("assemble");
  const Domain& domain = solid.domain();
  const SolidCells& cells = solid.cells();
  const PlacedConditions conditions(domain, problem, solid.touching().exposed);
  assembly.solid = std::make_unique<SolidModel>(
      SolidModel{solid, assign_cell_materials(solid, problem.material, setup.typical)});
  SolidModel& model = *assembly.solid;
  SurfaceUse use = use_of_surface(solid, problem, conditions);
  use.shared = setup.common != nullptr ? setup.common->nodes.get() : nullptr;
  SolidNetwork links =
      cells.are_voxels() ? voxel_network(use, model) : cut_network(problem, use, model);
  if (setup.common != nullptr) {
    share(*setup.common->nodes, model, links);
  }
  Network network(setup, model.materials.laws);
  PackedOperator& packed = network.packed = std::move(links.packed);
  packed.fills_a_volume = true;
  assembly.order = std::move(links.order);
  assembly.contacts = std::move(links.contacts);
  RawVector<Index> lowest_rows = lowest_rows_in(packed);
  assembly.parts = parts_by_node(lowest_rows, assembly.order);
  if (cells.are_voxels()) {
    packed.voxels = std::make_shared<const VoxelRows>(
        VoxelRows{std::move(links.colours), std::move(lowest_rows)});
  }
  assembly.area = barycentric_areas(domain.mesh());
  assembly.error_model.add_conditions(domain, problem, conditions.fixed_by(),
                                      fixed_neighbours(domain.mesh(), conditions.fixed_by()));

  const VolumeSpreader spreader(model, links);
  weigh_nodes(model, spreader, packed, assembly);
  network.capacity_laws = capacity_laws(setup.material, setup.typical, [&](const Material& part) {
    return node_capacities(solid, assign_cell_materials(solid, part, setup.typical), spreader)
        .to_vector();
  });

  clock.enter("pack");
  model.row_of_site.resize(links.node_of_site.size());
  parallel_for(links.node_of_site.size(), [&](std::size_t site) {
    model.row_of_site[site] = assembly.order.row_of_vertex[links.node_of_site[site]];
  });
  pack_conditions(model, links, spreader, conditions, problem, settings.mesh_tolerance, network,
                  assembly);
  const TriangleMaterials no_wall;
  assembly.radiation = place_radiation(
      domain, problem, setup.sight, settings.mesh_tolerance, model.row_of_site,
      [&](Index i) { return conditions.footprint_of(i, no_wall); }, network, assembly.unresolved,
      clock);
  network.temperatures =
      initial_in_solid(model, links, problem, steady_guess(network.physics, network.schedule));
  network.pack_laws = [&](PackedOperator& rows, Schedule& schedule, PackedPhysics& physics) {
    NodeConduction conduction = conduction_by_cell(model, spreader, links.nodes);
    conduction.owned = std::move(links.owned);
    pack_node_conduction(domain, conduction, assembly.order, rows, schedule, physics);
  };
  finish_network(domain, setup, network, assembly);
  return network;
}

}  // namespace surfheat
