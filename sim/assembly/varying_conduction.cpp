#include "sim/assembly/varying_conduction.hpp"

#include <algorithm>

#include "core/parallel_scan.hpp"
#include "sim/assembly/conductors.hpp"
#include "sim/assembly/values.hpp"
#include "sim/formulas/curves.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

/// Parts each edge's conductance into what the potentials of its ends drive, and links.
class EdgeSplitter {
 public:
  /// The last conductor stands for all constant materials.
  EdgeSplitter(const Cells& cells, const TriangleMaterials& materials, const RowOrder& order,
               const std::vector<Conductor>& conductors, const EdgeChanges& changes,
               Index triangle_count)
      : cells_(cells),
        changes_(changes),
        materials_(materials),
        order_(order),
        conductors_(conductors),
        constant_(count_of(conductors) - 1),
        conductor_of_(filled(triangle_count, constant_)),
        site_of_(filled(triangle_count, Index{0})) {
    for (Index conductor = 0; conductor < constant_; ++conductor) {
      const std::vector<Index>& triangles = materials.varying[conductor].triangles;
      parallel_for(count_of(triangles), [&](Index site) {
        conductor_of_[triangles[site]] = conductor;
        site_of_[triangles[site]] = site;
      });
    }
    potential_of_row_ = tabulate(order.vertex_of_row.size(), [&](std::size_t row) {
      Index first = constant_;
      for (const Index corner : cells.stars.corners[order.vertex_of_row[row]]) {
        const Index conductor = conductor_of_cell(corner / 3);
        first = conductors[conductor].has_potential() ? std::min(first, conductor) : first;
      }
      return first;
    });
  }

  /// The conductor whose potential a row has.
  Index potential_of(Index row) const { return potential_of_row_[row]; }

  /// Calls `visit(link)` for each of the row's links, and `set(entry, conductance)` where what is
  /// left differs from that assembled.
  template <class Visit, class Set>
  void split(const PackedOperator& packed, Index row, const Visit& visit, const Set& set) const {
    const Index own = potential_of(row);
    const auto is_as_assembled = [&](Index cell) {
      return conductor_of_cell(cell) == own && conductors_[own].of_place.empty();
    };
    const bool is_inside =
        std::ranges::all_of(cells_.stars.corners[order_.vertex_of_row[row]],
                            [&](Index corner) { return is_as_assembled(corner / 3); });
    packed.for_each_entry(row, [&](Index entry) {
      const Index other = packed.neighbours[entry];
      const bool shares_potential = potential_of(other) == own;
      const EdgeChanges::Change* change =
          changes_.find(order_.vertex_of_row[row], order_.vertex_of_row[other]);
      if (shares_potential && is_inside && change == nullptr) {
        return;
      }
      double left = 0;
      bool changes = !shares_potential || change != nullptr;
      const auto place = [&](const EdgeLink& link) {
        if (shares_potential && link.conductivity == own) {
          left += link.weight;
        } else if (link.weight != 0) {
          visit(link);
        }
      };
      const auto [factor, added] = change != nullptr ? *change : EdgeChanges::Change{};
      for_each_cell(row, other, [&, scale = factor](Index cell, int corner) {
        EdgeLink link = link_of(entry, cell, corner);
        link.weight *= scale;
        changes = changes || !is_as_assembled(cell);
        place(link);
      });
      place({entry, constant_, 0, added});
      if (changes) {
        set(entry, left);
      }
    });
  }

 private:
  Index conductor_of_cell(Index cell) const { return conductor_of_[cells_.source_triangle(cell)]; }

  EdgeLink link_of(Index entry, Index cell, int corner) const {
    const Index source = cells_.source_triangle(cell);
    const Conductor& conductor = conductors_[conductor_of_[source]];
    const double factor = conductor.of_place.empty() ? materials_.conductivity[source]
                                                     : conductor.of_place[site_of_[source]];
    return {entry, conductor_of_[source], conductor.uses_sites ? site_of_[source] : 0,
            edge_weight(cells_.triangles[cell], corner) * materials_.thickness[source] * factor};
  }

  /// Calls `visit(cell, corner)` for each corner that faces the edge, in the same order from both
  /// of its ends.
  template <class Visit>
  void for_each_cell(Index row, Index other, const Visit& visit) const {
    Index near = order_.vertex_of_row[row];
    Index far = order_.vertex_of_row[other];
    // From the end of lower valence, so that the hub of a fan does not cost its valence squared.
    const Buckets<Index>& corners = cells_.stars.corners;
    if (std::pair(corners[far].size(), far) < std::pair(corners[near].size(), near)) {
      std::swap(near, far);
    }
    for (const Index corner : corners[near]) {
      for (const int step : {1, 2}) {
        if (cells_.triangles[corner / 3].vertices[(corner + step) % 3] == far) {
          visit(corner / 3, (corner + 2 * step) % 3);
        }
      }
    }
  }

  const Cells& cells_;
  const EdgeChanges& changes_;
  const TriangleMaterials& materials_;
  const RowOrder& order_;
  const std::vector<Conductor>& conductors_;
  Index constant_;
  /// By the mesh's triangle.
  RawVector<Index> conductor_of_;
  RawVector<Index> site_of_;
  RawVector<Index> potential_of_row_;
};

}  // namespace

void pack_varying_conductivities(const Domain& domain, const Cells& cells,
                                 const TriangleMaterials& materials, const EdgeChanges& changes,
                                 const RowOrder& order, double end_time, PackedOperator& packed,
                                 Schedule& schedule, PackedPhysics& physics) {
  std::vector<Conductor> conductors;
  conductors.reserve(materials.varying.size() + 1);
  for (const auto& [value, triangles] : materials.varying) {
    conductors.push_back(conductor_of(value, ValueSampler::at_triangles(domain, triangles),
                                      end_time, physics.scale, schedule));
  }
  conductors.push_back(constant_conductor());

  cells.triangles.host();
  cells.stars.corners.host();
  const EdgeSplitter splitter(cells, materials, order, conductors, changes,
                              domain.mesh().triangle_count());
  pack_conductors(splitter, std::move(conductors), packed, physics);
}

}  // namespace surfheat
