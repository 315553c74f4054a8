#include "sim/smoothing/column_rows.hpp"

#include "kernels/bulk/loops.hpp"

namespace surfheat {
namespace {

/// Of the finite values at those vertices, or NaN. It is exact if they are equal.
SURFHEAT_HOST_DEVICE double finite_mean(const double* values, std::span<const Index> vertices) {
  double mean = NAN;
  int count = 0;
  for (const Index vertex : vertices) {
    if (const double value = values[vertex]; std::isfinite(value)) {
      mean = ++count == 1 ? value : mean + (value / count - mean / count);
    }
  }
  return mean;
}

}  // namespace

PackedColumns to_rows(Here /*on*/, const ColumnTable& table, std::span<const Index> chosen,
                      const SmoothingOperator& spatial) {
  const BucketsView<const Index> vertices = spatial.vertices.on(here);
  const Index rows = spatial.vertices.key_count();
  const Placed<Index> placed(here, chosen);
  const Index* const column = placed.data();
  const double* const given = table.values.on(here);
  const std::size_t length = table.rows;
  PackedColumns packed{ColumnTable(here, rows, count_of(chosen))};
  double* const means = packed.rows.values.edit_on(here);
  const Index count = count_of(packed.rows.values);
  bulk::for_each(
      count, SURFHEAT_LAMBDA(Index i) {
        means[i] = finite_mean(given + column[i / rows] * length, vertices[i % rows]);
      });
  const SumPlan by_column =
      plan_sums(here, tabulate(chosen.size() + 1, [&](std::size_t i) { return i * rows; }));
  packed.scales = bulk::sum_lists<ColumnScale>(
      by_column, SURFHEAT_LAMBDA(Index i) { return ColumnScale{means[i], means[i]}; });
  const ColumnScale* const scale = packed.scales.on(here);
  bulk::for_each(count, SURFHEAT_LAMBDA(Index i) { means[i] = scale[i / rows].stored(means[i]); });
  return packed;
}

void from_rows(Here /*on*/, const PackedColumns& packed, std::span<const Index> chosen,
               const SmoothingOperator& spatial, ColumnTable& table) {
  const BucketsView<const Index> vertices = spatial.vertices.on(here);
  const Index rows = packed.rows.rows;
  const Placed<Index> placed(here, chosen);
  const Index* const column = placed.data();
  const double* const stored = packed.rows.values.on(here);
  const ColumnScale* const scale = packed.scales.on(here);
  double* const values = table.values.edit_on(here);
  const std::size_t length = table.rows;
  bulk::for_each(
      count_of(packed.rows.values), SURFHEAT_LAMBDA(Index i) {
        for (const Index vertex : vertices[i % rows]) {
          if (double& value = values[column[i / rows] * length + vertex]; std::isfinite(value)) {
            value = scale[i / rows].restored(stored[i]);
          }
        }
      });
}

bool has_gaps(Here /*on*/, const ColumnTable& table) {
  const double* const values = table.values.on(here);
  const std::size_t size = table.values.size();
  const Index rows = table.rows;
  return bulk::count_where(
             rows, SURFHEAT_LAMBDA(Index row) {
               bool has_gap = false;
               for (std::size_t i = row; i < size; i += rows) {
                 has_gap |= !std::isfinite(values[i]);
               }
               return has_gap;
             }) > 0;
}

std::vector<Index> leaking_gaps(Here /*on*/, const ColumnTable& table, Index column,
                                const SmoothingOperator& spatial) {
  const double* const values = table.values.on(here) + std::size_t{1} * column * table.rows;
  const BucketsView<const Index> vertices = spatial.vertices.on(here);
  const std::array<Index, 2>* const edge = spatial.flipped_edges.on(here);
  const Index leaks = bulk::count_where(
      count_of(spatial.flipped_edges), SURFHEAT_LAMBDA(Index i) {
        const auto is_gap = [&](Index row) {
          return row == no_index || std::isnan(finite_mean(values, vertices[row]));
        };
        return is_gap(edge[i][0]) && is_gap(edge[i][1]);
      });
  return bulk::indices_where(
             leaks > 0 ? table.rows : 0,
             SURFHEAT_LAMBDA(Index i) { return !std::isfinite(values[i]); })
      .to_vector();
}

}  // namespace surfheat
