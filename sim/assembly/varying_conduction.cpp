#include "sim/assembly/varying_conduction.hpp"

#include "kernels/parallel_scan.hpp"
#include "sim/assembly/values.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

/// What one triangle adds to one entry of the matrix, for each unit of conductivity.
struct Term {
  Index entry;
  Index site;
  double weight;
};

/// Finds the cells on the edge that each entry of a PackedOperator stands for.
class EntryCells {
 public:
  EntryCells(const Cells& cells, const PackedOperator& packed, const RowOrder& order)
      : cells_(cells),
        packed_(packed),
        order_(order),
        slice_of_column_(packed.slice_starts.back()) {
    parallel_for(count_of(packed.slice_starts) - 1, [&](Index slice) {
      std::fill(slice_of_column_.begin() + packed.slice_starts[slice],
                slice_of_column_.begin() + packed.slice_starts[slice + 1], slice);
    });
  }

  Index row_of(Index entry) const {
    return slice_of_column_[entry / slice_rows] * slice_rows + entry % slice_rows;
  }

  /// Calls `visit(cell, corner)` for each corner that faces the edge, in the same order for both of
  /// its entries. Padding has none.
  template <class Visit>
  void for_each(Index entry, const Visit& visit) const {
    if (packed_.neighbours[entry] == row_of(entry)) {
      return;
    }
    Index near = order_.vertex_of_row[row_of(entry)];
    Index far = order_.vertex_of_row[packed_.neighbours[entry]];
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

 private:
  const Cells& cells_;
  const PackedOperator& packed_;
  const RowOrder& order_;
  RawVector<Index> slice_of_column_;
};

/// `terms` are in the order of their entries.
void pack_terms(const std::vector<Term>& terms, const EntryCells& entry_cells,
                PackedConductivity& packed) {
  packed.term_sites.resize(terms.size());
  packed.term_weights.resize(terms.size());
  parallel_for(terms.size(), [&](std::size_t i) {
    packed.term_sites[i] = terms[i].site;
    packed.term_weights[i] = terms[i].weight;
  });
  packed.term_starts = indices_where(count_of(terms) + 1, [&](Index i) {
    return i == 0 || i == count_of(terms) || terms[i].entry != terms[i - 1].entry;
  });
  packed.entries.resize(packed.term_starts.size() - 1);
  packed.rows.resize(packed.entries.size());
  parallel_for(packed.entries.size(), [&](std::size_t i) {
    packed.entries[i] = terms[packed.term_starts[i]].entry;
    packed.rows[i] = entry_cells.row_of(packed.entries[i]);
  });
}

}  // namespace

void pack_varying_conductivities(const Domain& domain, const Cells& cells,
                                 const TriangleMaterials& materials, const PackedOperator& packed,
                                 const RowOrder& order, Schedule& schedule,
                                 PackedPhysics& physics) {
  RawVector<Index> law_of = filled(domain.mesh().triangles.size(), no_index);
  RawVector<Index> site_of(law_of.size());
  for (Index law = 0; law < count_of(materials.varying); ++law) {
    const std::vector<Index>& triangles = materials.varying[law].triangles;
    parallel_for(count_of(triangles), [&](Index site) {
      law_of[triangles[site]] = law;
      site_of[triangles[site]] = site;
    });
  }
  const EntryCells entry_cells(cells, packed, order);
  // Calls `visit(source triangle, weight)` for the cells of one law, or of none.
  const auto for_each_term = [&](Index entry, Index law, const auto& visit) {
    entry_cells.for_each(entry, [&](Index cell, int corner) {
      if (const Index source = cells.source_triangle[cell]; law_of[source] == law) {
        visit(source, edge_weight(cells.triangles[cell], corner) * materials.thickness[source]);
      }
    });
  };

  std::vector<Index>& entries = physics.varying_entries;
  entries = indices_where(count_of(packed.neighbours), [&](Index entry) {
    bool varies = false;
    entry_cells.for_each(entry, [&](Index cell, int /*corner*/) {
      varies = varies || law_of[cells.source_triangle[cell]] != no_index;
    });
    return varies;
  });
  physics.constant_parts.resize(entries.size());
  parallel_for(entries.size(), [&](std::size_t i) {
    for_each_term(entries[i], no_index, [&](Index source, double weight) {
      physics.constant_parts[i] += weight * materials.conductivity[source];
    });
  });

  for (Index law = 0; law < count_of(materials.varying); ++law) {
    const Value& value = materials.varying[law].value;
    PackedConductivity& conductivity = physics.conductivities.emplace_back();
    conductivity.value = ValueSampler::at_triangles(domain, materials.varying[law].triangles)
                             .pack(value, ranges::positive, conductivity.sites, schedule);
    // Where the site makes no difference, each entry needs only one term.
    const bool merge = is_uniform_in_space(value);
    const auto list_terms = [&](std::size_t i, std::vector<Term>& terms) {
      for_each_term(entries[i], law, [&](Index source, double weight) {
        if (merge && !terms.empty() && terms.back().entry == entries[i]) {
          terms.back().weight += weight;
        } else {
          terms.push_back({entries[i], site_of[source], weight});
        }
      });
    };
    pack_terms(collect<Term>(entries.size(), list_terms), entry_cells, conductivity);
  }
}

}  // namespace surfheat
