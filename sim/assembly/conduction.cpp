#include "sim/assembly/conduction.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel_scan.hpp"

namespace surfheat {
namespace {

void settle_signs(Buckets<Neighbour>& conductances, const BoolArray& is_held) {
  const auto has_negative = [&](Index vertex) {
    return std::ranges::any_of(conductances[vertex],
                               [](const Neighbour& each) { return each.weight < 0; });
  };
  const std::vector<Index> rows = indices_where(conductances.key_count(), has_negative);
  // Both ends of a negative edge are among the rows, and no other sum is read.
  RawVector<double> sums(is_held.size());
  parallel_for(rows.size(), [&](std::size_t i) {
    sums[rows[i]] = 0;
    for (const Neighbour& neighbour : conductances[rows[i]]) {
      sums[rows[i]] += std::abs(neighbour.weight);
    }
  });
  parallel_for(rows.size(), [&](std::size_t i) {
    const Index vertex = rows[i];
    for (auto& [other, weight] : conductances[vertex]) {
      if (weight < 0 && (!is_held[vertex] || !is_held[other] ||
                         -weight <= 1e-9 * std::min(sums[vertex], sums[other]))) {
        weight = 0;
      }
    }
  });
}

}  // namespace

Buckets<Neighbour> assemble_conductances(const Cells& cells, const TriangleMaterials& materials,
                                         const BoolArray& is_held) {
  const bool is_uniform = materials.conductivity.is_uniform() && materials.thickness.is_uniform();
  const auto sheet_conductance =
      tabulate(is_uniform ? 1 : count_of(cells.triangles), [&](Index cell) {
        const Index source = cells.source_triangle[cell];
        return materials.conductivity[source] * materials.thickness[source];
      });
  Buckets<Neighbour> conductances =
      cotangent_weights(cells.triangles, cells.stars, sheet_conductance);
  settle_signs(conductances, is_held);
  return conductances;
}

}  // namespace surfheat
