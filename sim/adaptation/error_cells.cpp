#include "sim/adaptation/error_cells.hpp"

#include "kernels/bulk/lists.hpp"
#include "kernels/bulk/loops.hpp"
#include "kernels/bulk/short_lists.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {

Mirrored<ErrorCell> make_error_cells(Here /*on*/, const IntrinsicTriangles& triangles,
                                     const Mirrored<double>& areas, std::span<const double> factors,
                                     std::span<const std::uint8_t> is_held,
                                     std::span<const std::uint8_t> are_fixed) {
  const IntrinsicTriangle* const triangle = triangles.on(here);
  const double* const area = areas.on(here);
  const double total = sum_of(here, areas);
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
        if (!is_inside && area[i] > 0 && !repeats_a_vertex(cell.vertices)) {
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
                              const Mirrored<Index>& row_of_vertex, Index block_rows) {
  const ErrorCell* const cell = cells.on(here);
  const Index* const row = row_of_vertex.on(here);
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

Buckets<PickedCell> pick_cells(Here /*on*/, const Mirrored<ErrorCell>& cells,
                               const Buckets<Index>& cells_of_block,
                               std::span<const Index> blocks) {
  const ErrorCell* const cell = cells.on(here);
  const BucketsView<const Index> lists = cells_of_block.on(here);
  const Placed<Index> placed(here, blocks);
  const Index* const block = placed.data();
  const Index count = count_of(blocks);
  Mirrored<std::size_t> starts = bulk::prefix_sums<std::size_t>(
      count, SURFHEAT_LAMBDA(Index i) { return lists[block[i]].size(); });
  const std::size_t* const start = starts.on(here);
  Mirrored<PickedCell> picked = bulk::tabulate<PickedCell>(
      static_cast<Index>(starts.back()), SURFHEAT_LAMBDA(Index place) {
        const Index i = count_below(start, count, place + std::size_t{1}) - 1;
        const Index index = lists[block[i]][place - start[i]];
        return PickedCell{cell[index], index};
      });
  return {std::move(starts), std::move(picked)};
}

}  // namespace surfheat
