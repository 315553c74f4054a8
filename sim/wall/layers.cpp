#include "sim/wall/layers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "mesh/repair/shells.hpp"
#include "sim/assembly/edge_changes.hpp"
#include "sim/assembly/links.hpp"

namespace surfheat {
namespace {

void refuse_doubts(const Problem& problem, const WallPlan& plan) {
  if (plan.doubts.empty()) {
    return;
  }
  const auto [first, second] = std::ranges::minmax(plan.doubts.front());
  throw SettingError(
      fmt::format("conditions.{}", second),
      fmt::format(
          R"(the wall is too thick for one temperature, so it matters which side each )"
          R"(condition is on. "{}" and "{}" act on the same faces, and name none: give one )"
          R"(side = "front", which is where the normal points, and the other side = "back")",
          problem.conditions[first].name, problem.conditions[second].name));
}

/// A row's layers lie side by side.
RowOrder layered_order(const WallLayers& layers) {
  const RawVector<Index>& unknowns = layers.order().vertex_of_row.host();
  RawVector<Index> nodes(static_cast<std::size_t>(layers.count()) * layers.unknowns());
  parallel_for(count_of(nodes), [&](Index row) {
    nodes[row] = layers.site(row % layers.count(), unknowns[row / layers.count()]);
  });
  return RowOrder(std::move(nodes));
}

std::vector<double> by_layer(const WallLayers& layers, std::span<const double> amounts,
                             bool is_shared_out) {
  std::vector<double> layered(amounts.size() * layers.count());
  parallel_for(count_of(layered), [&](Index site) {
    layered[site] = amounts[site % layers.unknowns()] *
                    (is_shared_out ? layers.share(site / layers.unknowns()) : 1);
  });
  return layered;
}

double share_in(const WallLayers& layers, WallPlace place, int layer) {
  const double front = layer == 0 ? 1 : 0;
  const double back = layer + 1 == layers.count() ? 1 : 0;
  switch (place) {
    case WallPlace::front:
      return front;
    case WallPlace::back:
      return back;
    case WallPlace::both_faces:
      return (front + back) / 2;
    default:
      return layers.share(layer);
  }
}

/// `front_shares`, if there are any, overrule `place`. `is_taken` marks the rows that a later fixed
/// condition holds.
void spread_term(const WallLayers& layers, WallPlace place, const RawVector<double>& front_shares,
                 BoolArray& is_taken, PackedTerm& term) {
  const std::vector<Index> rows = std::exchange(term.rows, {});
  const std::vector<double> weights = std::exchange(term.weights, {});
  std::vector<Index> sources;
  const bool is_fixed = term.law == Law::fixed;
  for (Index site = 0; site < count_of(rows); ++site) {
    for (int layer = 0; layer < layers.count(); ++layer) {
      const Index row = rows[site] * layers.count() + layer;
      const double share =
          front_shares.empty()
              ? share_in(layers, place, layer)
              : front_shares[site] * share_in(layers, WallPlace::front, layer) +
                    (1 - front_shares[site]) * share_in(layers, WallPlace::back, layer);
      if (share > 0 && !(is_fixed && std::exchange(is_taken[row], true))) {
        sources.push_back(site);
        term.rows.push_back(row);
        term.weights.push_back(weights[site] * (is_fixed ? layers.share(layer) : share));
      }
    }
  }
  for (PackedValue* const value : {&term.value, &term.ambient}) {
    for (RawVector<double>& column : value->columns) {
      column = tabulate(sources.size(), [&](std::size_t i) { return column[sources[i]]; });
    }
  }
}

std::array<WallPlace, 2> places_of_link(const TriangleMesh& mesh, const std::vector<Vec3>& normals,
                                        const BoolArray& is_on_edge, const ContactLink& link) {
  const auto& [unknowns, weights] = link.difference;
  Vec3 offset;
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    offset += weights[i] * (mesh.points[unknowns[i]] - mesh.points[unknowns[0]]);
  }
  std::array<WallPlace, 2> places{};
  for (const std::size_t which : {0, 1}) {
    const Index unknown = unknowns[3 * which];
    const double towards = (which == 0 ? -1 : 1) * dot(normalized(offset), normals[unknown]);
    places[which] = is_on_edge[unknown] || std::abs(towards) < 0.5 ? WallPlace::throughout
                    : towards > 0                                  ? WallPlace::front
                                                                   : WallPlace::back;
  }
  return places;
}

/// Sheets that lie on each other meet face to face. An edge, or a sheet that ends beside another,
/// meets it through its whole thickness.
std::vector<ContactLink> layered_links(const TriangleMesh& mesh, const std::vector<Vec3>& normals,
                                       const WallLayers& layers, const PlacedContact& contact) {
  const BoolArray is_on_edge = bools_at(mesh.points.size(), contact.on_edges);
  std::vector<ContactLink> links;
  for (const ContactLink& link : contact.links) {
    const auto& unknowns = link.difference.unknowns;
    const std::array<WallPlace, 2> places = places_of_link(mesh, normals, is_on_edge, link);
    const WallPlace spread = places[1] == WallPlace::throughout ? places[1] : places[0];
    for (int layer = 0; layer < layers.count(); ++layer) {
      ContactLink part = link;
      part.conductance *= share_in(layers, spread, layer);
      for (std::size_t i = 0; i < unknowns.size(); ++i) {
        const WallPlace place = places[i / 3];
        const int face = place == WallPlace::front ? 0 : layers.count() - 1;
        part.difference.unknowns[i] =
            layers.site(place == WallPlace::throughout ? layer : face, unknowns[i]);
      }
      if (part.conductance > 0) {
        links.push_back(part);
      }
    }
  }
  return links;
}

/// The contacts' links, by pair. They follow no conductivity.
std::vector<OwnedLink> layer_contacts(const TriangleMesh& mesh, const WallLayers& layers,
                                      std::vector<PlacedContact>& contacts) {
  const std::vector<Vec3> normals = contacts.empty() ? std::vector<Vec3>() : outward_normals(mesh);
  EdgeChanges changes;
  for (PlacedContact& contact : contacts) {
    contact.links = layered_links(mesh, normals, layers, contact);
    changes.add(contact);
  }
  std::vector<OwnedLink> links;
  links.reserve(changes.all().size());
  for (const auto& [edge, change] : changes.all()) {
    links.push_back({edge[0], edge[1], change.added});
  }
  return links;
}

Buckets<Neighbour> layered_conductances(const WallLayers& layers, const Buckets<Neighbour>& along,
                                        const std::vector<double>& across,
                                        const std::vector<OwnedLink>& contacts) {
  const Index sites = layers.count() * layers.unknowns();
  std::vector<OwnedLink> links = collect<OwnedLink>(sites, [&](Index site,
                                                               std::vector<OwnedLink>& found) {
    const int layer = site / layers.unknowns();
    const Index unknown = site % layers.unknowns();
    for (const auto& [other, weight] : along[unknown]) {
      if (other > unknown) {
        found.push_back({site, layers.site(layer, other), layers.share(layer) * weight});
      }
    }
    if (layer + 1 < layers.count()) {
      found.push_back({site, layers.site(layer + 1, unknown), across[unknown] / layers.gap(layer)});
    }
  });
  links.insert(links.end(), contacts.begin(), contacts.end());
  return sum_links(sites, links);
}

/// An unknown takes the material of one of its triangles.
NodeConduction conduction_by_layer(const Domain& domain, const Problem& problem,
                                   const TriangleMaterials& materials, const WallLayers& layers) {
  const TriangleMesh& mesh = domain.mesh();
  NodeConduction conduction{.temperature = typical_temperature(domain, problem)};
  std::vector<Index> law_of_triangle(mesh.triangles.size(), count_of(materials.varying));
  for (const auto& [value, triangles] : materials.varying) {
    for (const Index triangle : triangles) {
      law_of_triangle[triangle] = count_of(conduction.laws);
    }
    conduction.laws.push_back(value);
  }
  std::vector<Index> triangle_at(mesh.points.size());
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    for (const Index vertex : mesh.triangles[triangle]) {
      triangle_at[vertex] = triangle;
    }
  }
  const Index sites = layers.count() * layers.unknowns();
  conduction.law_of_node = tabulate(
      sites, [&](Index site) { return law_of_triangle[triangle_at[site % layers.unknowns()]]; });
  conduction.typical = filled(sites, 1.0);
  conduction.locate = [&mesh, triangle_at](Index site) {
    return triangle_centroid(mesh.corners(triangle_at[site % mesh.vertex_count()]));
  };
  return conduction;
}

}  // namespace

PackedOperator add_layers(const Domain& domain, const Problem& problem, const WallPlan& plan,
                          int count, const Buckets<Neighbour>& conductances, Network& network,
                          Assembly& assembly) {
  refuse_doubts(problem, plan);
  const WallLayers& layers = assembly.layers.emplace(count, std::move(assembly.order));
  assembly.order = layered_order(layers);
  assembly.capacity = by_layer(layers, assembly.capacity, true);

  network.temperatures = by_layer(layers, network.temperatures, false);
  for (Index site = layers.unknowns(); site < count_of(assembly.capacity); ++site) {
    RawVector<Index>& parts = assembly.parts.of_vertex.edit();
    parts.push_back(parts[site - layers.unknowns()]);
  }
  BoolArray is_taken(assembly.capacity.size());
  for (std::size_t i = plan.places.size(); i-- > 0;) {
    spread_term(layers, plan.places[i], assembly.radiation.front_shares[i], is_taken,
                network.physics.conditions[i]);
  }
  if (network.physics.radiation) {
    split_sites_by_side(assembly.radiation.front_shares, *network.physics.radiation);
  }
  std::vector<OwnedLink> contacts = layer_contacts(domain.mesh(), layers, assembly.contacts);
  PackedOperator packed =
      pack(layered_conductances(layers, conductances.host(), plan.conductances, contacts),
           assembly.capacity, by_layer(layers, assembly.area, true), assembly.order);
  if (!network.laws.empty()) {
    NodeConduction conduction = conduction_by_layer(domain, problem, assembly.materials, layers);
    conduction.owned = std::move(contacts);
    network.pack_laws = [&domain, &assembly, conduction = std::move(conduction)](
                            PackedOperator& rows, Schedule& schedule, PackedPhysics& physics) {
      pack_node_conduction(domain, conduction, assembly.order, rows, schedule, physics);
    };
  }
  return packed;
}

}  // namespace surfheat
