#include "sim/assembly/node_sums.hpp"

#include "core/atomics.hpp"
#include "kernels/bulk/lists.hpp"
#include "kernels/bulk/loops.hpp"

namespace surfheat {

Extremes extremes_of(Here /*on*/, const Mirrored<double>& values) {
  const double* const value = values.on(here);
  return bulk::reduce<bulk::Enclose<Extremes>>(
      count_of(values), SURFHEAT_LAMBDA(Index i) {
        return std::isfinite(value[i]) ? Extremes{value[i], value[i]} : Extremes{};
      });
}

double heat_of(Here /*on*/, const Mirrored<double>& capacity,
               const Mirrored<double>& temperatures) {
  const double* const weight = capacity.on(here);
  const double* const value = temperatures.on(here);
  return bulk::sum(count_of(capacity), SURFHEAT_LAMBDA(Index i) { return weight[i] * value[i]; });
}

double heat_beside(Here /*on*/, const Mirrored<double>& capacity, const RowOrder& order,
                   const Mirrored<double>& by_row, double mean) {
  const double* const weight = capacity.on(here);
  const Index* const row = order.row_of_vertex.on(here);
  const double* const value = by_row.on(here);
  return bulk::sum(
      count_of(capacity),
      SURFHEAT_LAMBDA(Index i) { return weight[i] * std::abs(value[row[i]] - mean); });
}

Mirrored<double> stored_by_row(Here /*on*/, const Mirrored<double>& temperatures,
                               const RowOrder& order, const StoredScale& scale) {
  const double* const value = temperatures.on(here);
  const Index* const node = order.vertex_of_row.on(here);
  return bulk::tabulate<double>(
      count_of(temperatures),
      SURFHEAT_LAMBDA(Index row) { return scale.stored(value[node[row]]); });
}

// Whole numbers add up the same in any order. Most vertices are in the part of the one before.
double largest_share(Here /*on*/, const Mirrored<double>& area, const Parts& parts) {
  using Count = unsigned long long;
  constexpr Index run = 64;
  constexpr double whole = 0x1p60;
  const double unit = sum_of(here, area) / whole;
  const Index vertices = count_of(area);
  const double* const own = area.on(here);
  const Index* const part = parts.of_vertex.on(here);
  Mirrored<Count> all_counts = bulk::filled(parts.count, Count{0});
  Count* const counts = all_counts.edit_on(here);
  bulk::for_each(
      static_cast<Index>(chunk_count(vertices, run)),
      SURFHEAT_LAMBDA(Index i) {
        const Index end = std::min(vertices, (i + 1) * run);
        double sum = 0;
        for (Index vertex = i * run; vertex < end; ++vertex) {
          sum += own[vertex];
          if (vertex + 1 == end || part[vertex + 1] != part[vertex]) {
            add_shared(counts[part[vertex]], static_cast<Count>(sum / unit));
            sum = 0;
          }
        }
      },
      default_chunk_size / 4);
  return static_cast<double>(
             bulk::reduce<bulk::Greatest<Count>>(parts.count, bulk::Lookup<Count>{counts})) /
         whole;
}

}  // namespace surfheat
