#include "sim/assembly/conduction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/parallel_scan.hpp"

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

}  // namespace surfheat
