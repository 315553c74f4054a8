#include "sim/adaptation/error_cells.hpp"

#include "kernels/bulk/loops.hpp"

namespace surfheat {

Mirrored<ErrorCell> make_error_cells(Here /*on*/, const IntrinsicTriangles& triangles,
                                     const Mirrored<double>& areas, std::span<const double> factors,
                                     std::span<const std::uint8_t> is_held,
                                     std::span<const std::uint8_t> are_fixed) {
  const IntrinsicTriangle* const triangle = triangles.on(here);
  const double* const area = areas.on(here);
  const SumPlan one_list = plan_sums(here, RawVector<std::size_t>{0, areas.size()});
  const double total = bulk::sum_lists<double>(one_list, bulk::Lookup<double>{area}).back();
  const Placed<double> placed_factors(here, factors);
  const Placed<std::uint8_t> placed_held(here, is_held);
  const Placed<std::uint8_t> placed_fixed(here, are_fixed);
  const TriangleFactors factor{placed_factors.data(), factors.size() == 1};
  const std::uint8_t* const held = is_held.empty() ? nullptr : placed_held.data();
  const std::uint8_t* const fixed = placed_fixed.data();
  return bulk::tabulate<ErrorCell>(
      count_of(areas), SURFHEAT_LAMBDA(Index i) {
        const auto [a, b, c] = triangle[i].vertices;
        ErrorCell cell{{a, b, c}, {}, 0};
        const bool is_inside = held != nullptr && (held[i] & fixed[a] & fixed[b] & fixed[c]) != 0;
        if (!is_inside && area[i] > 0 && a != b && b != c && c != a) {
          const EdgeWeights facing(triangle[i], area[i], factor[i]);
          for (int k = 0; k < 3; ++k) {
            cell.weights[k] = static_cast<float>(facing[k]);
          }
          cell.area = static_cast<float>(area[i] / total);
        }
        return cell;
      });
}

Buckets<Index> cells_by_block(Here /*on*/, const Mirrored<ErrorCell>& cells,
                              std::span<const Index> row_of_vertex, Index block_rows) {
  const ErrorCell* const cell = cells.on(here);
  const Placed<Index> placed(here, row_of_vertex);
  const Index* const row = placed.data();
  const Mirrored<Triangle> corner_blocks = bulk::tabulate<Triangle>(
      count_of(cells), SURFHEAT_LAMBDA(Index i) {
        const Index a = row[cell[i].vertices[0]] / block_rows;
        const Index b = row[cell[i].vertices[1]] / block_rows;
        const Index c = row[cell[i].vertices[2]] / block_rows;
        return cell[i].area > 0
                   ? Triangle{a, b != a ? b : +no_index, c != a && c != b ? c : +no_index}
                   : Triangle{no_index, no_index, no_index};
      });
  const Triangle* const blocks = corner_blocks.on(here);
  return bulk::group<Index>(
      static_cast<Index>(chunk_count(row_of_vertex.size(), block_rows)), 3 * count_of(cells),
      SURFHEAT_LAMBDA(Index corner) { return blocks[corner / 3][corner % 3]; },
      SURFHEAT_LAMBDA(Index corner) { return corner / 3; });
}

}  // namespace surfheat
