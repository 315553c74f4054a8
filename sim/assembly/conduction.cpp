#include "sim/assembly/conduction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/parallel_sort.hpp"
#include "sim/assembly/values.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

/// Returns how many edges stay negative enough to matter.
Index settle_signs(Buckets<Neighbour>& conductances, const Flags& is_held,
                   const std::vector<Index>& fixed_by) {
  const auto has_negative = [&](Index vertex) {
    return std::ranges::any_of(conductances[vertex],
                               [](const Neighbour& each) { return each.weight < 0; });
  };
  const std::vector<Index> rows = indices_where(conductances.key_count(), has_negative);
  // Both ends of a negative edge are among the rows, and no other sum is read.
  RawVector<double> sums(fixed_by.size());
  parallel_for(rows.size(), [&](std::size_t i) {
    sums[rows[i]] = 0;
    for (const Neighbour& neighbour : conductances[rows[i]]) {
      sums[rows[i]] += std::abs(neighbour.weight);
    }
  });
  return parallel_sum(rows.size(), [&](std::size_t i) {
    const Index vertex = rows[i];
    Index negative = 0;
    for (auto& [other, weight] : conductances[vertex]) {
      if (!(weight < 0)) {
        continue;
      }
      const bool is_rounding = -weight <= 1e-9 * std::min(sums[vertex], sums[other]);
      if (is_rounding || !is_held[vertex] || !is_held[other]) {
        weight = 0;
      }
      const bool is_free = fixed_by[vertex] == no_index || fixed_by[other] == no_index;
      // Coordinates stored in float32 tip right angles over by about this much, harmlessly.
      const bool matters = -weight > 1e-5 * std::min(sums[vertex], sums[other]);
      negative += vertex < other && is_free && matters ? 1 : 0;
    }
    return negative;
  });
}

/// What one triangle adds to one entry of the matrix, for each unit of conductivity.
struct Term {
  Index entry;
  Index row;
  Index site;
  double weight;

  bool operator<(const Term& other) const { return entry < other.entry; }
};

Index entry_of(const PackedOperator& packed, const RowOrder& order, Index from, Index to) {
  const Index row = order.row_of_vertex[from];
  Index entry = packed.slice_starts[row / slice_rows] * slice_rows + row % slice_rows;
  while (packed.neighbours[entry] != order.row_of_vertex[to]) {
    entry += slice_rows;
  }
  return entry;
}

/// Calls `put(term)` for both entries of each edge of each cell, with its source triangle as the
/// site and the wall's thickness in the weight.
template <class Put>
void for_each_term(const Cells& cells, const TriangleMaterials& materials,
                   const PackedOperator& packed, const RowOrder& order, const Put& put) {
  for (std::size_t cell = 0; cell < cells.triangles.size(); ++cell) {
    const Index source = cells.source_triangle[cell];
    const IntrinsicTriangle& triangle = cells.triangles[cell];
    for (int k = 0; k < 3 && intrinsic_area(triangle) > 0; ++k) {
      const Index a = triangle.vertices[(k + 1) % 3];
      const Index b = triangle.vertices[(k + 2) % 3];
      if (a != b) {
        const double weight = edge_weight(triangle, k) * materials.thickness[source];
        put(Term{entry_of(packed, order, a, b), order.row_of_vertex[a], source, weight});
        put(Term{entry_of(packed, order, b, a), order.row_of_vertex[b], source, weight});
      }
    }
  }
}

/// With `merge`, the site makes no difference, and each entry needs only one term.
void pack_terms(std::vector<Term> terms, bool merge, PackedConductivity& packed) {
  parallel_sort(terms);
  for (const Term& term : terms) {
    const bool is_new = packed.entries.empty() || packed.entries.back() != term.entry;
    if (is_new) {
      packed.entries.push_back(term.entry);
      packed.rows.push_back(term.row);
      packed.term_starts.push_back(count_of(packed.term_weights));
    }
    if (is_new || !merge) {
      packed.term_weights.push_back(term.weight);
      packed.term_sites.push_back(term.site);
    } else {
      packed.term_weights.back() += term.weight;
    }
  }
  packed.term_starts.push_back(count_of(packed.term_weights));
}

}  // namespace

Buckets<Neighbour> assemble_conductances(const Cells& cells, const TriangleMaterials& materials,
                                         const Flags& is_held, const std::vector<Index>& fixed_by,
                                         Notices& notices) {
  const bool is_uniform = materials.conductivity.is_uniform() && materials.thickness.is_uniform();
  const auto sheet_conductance =
      tabulate(is_uniform ? 1 : count_of(cells.triangles), [&](Index cell) {
        const Index source = cells.source_triangle[cell];
        return materials.conductivity[source] * materials.thickness[source];
      });
  Buckets<Neighbour> conductances =
      cotangent_weights(cells.triangles, cells.stars, sheet_conductance);
  if (const Index negative = settle_signs(conductances, is_held, fixed_by); negative > 0) {
    notices.warn(fmt::format(
        "a negative conductance remains on {} of {} edges, at obtuse triangles on a border between "
        "materials, "
        "on an edge with a condition, or in anisotropic material. Temperatures near them may "
        "overshoot a little; a finer or more even mesh helps",
        negative, conductances.item_count() / 2));
  }
  return conductances;
}

void pack_varying_conductivities(const Domain& domain, const Cells& cells,
                                 const TriangleMaterials& materials, const PackedOperator& packed,
                                 const RowOrder& order, Schedule& schedule,
                                 PackedPhysics& physics) {
  std::vector<Index> law_of(domain.mesh().triangles.size(), no_index);
  std::vector<Index> site_of(law_of.size());
  for (Index law = 0; law < count_of(materials.varying); ++law) {
    for (Index site = 0; const Index triangle : materials.varying[law].triangles) {
      law_of[triangle] = law;
      site_of[triangle] = site++;
    }
  }

  std::vector<std::vector<Term>> terms(materials.varying.size());
  std::vector<double> constant_part(packed.neighbours.size());
  std::vector<bool> is_varying(packed.neighbours.size());
  for_each_term(cells, materials, packed, order, [&](const Term& term) {
    if (const Index law = law_of[term.site]; law == no_index) {
      constant_part[term.entry] += term.weight * materials.conductivity[term.site];
    } else {
      terms[law].push_back({term.entry, term.row, site_of[term.site], term.weight});
      is_varying[term.entry] = true;
    }
  });
  for (Index entry = 0; entry < count_of(is_varying); ++entry) {
    if (is_varying[entry]) {
      physics.varying_entries.push_back(entry);
      physics.constant_parts.push_back(constant_part[entry]);
    }
  }

  for (std::size_t law = 0; law < terms.size(); ++law) {
    const auto& [value, triangles] = materials.varying[law];
    PackedConductivity& conductivity = physics.conductivities.emplace_back();
    conductivity.value = ValueSampler::at_triangles(domain, triangles)
                             .pack(value, ranges::positive, conductivity.sites, schedule);
    pack_terms(std::move(terms[law]), is_uniform_in_space(value), conductivity);
  }
}

}  // namespace surfheat
