#include "kernels/multigrid/parts.hpp"

#include "core/parallel_sets.hpp"
#include "kernels/bulk/loops.hpp"

namespace surfheat::multigrid {

Mirrored<Index> find_lowest_rows(Here /*on*/, const Graph& graph) {
  const Links links = graph.on(here);
  Mirrored<Index> parents = bulk::tabulate<Index>(graph.rows, bulk::Identity{});
  const SharedSets sets{parents.edit_on(here)};
  bulk::for_each(
      graph.rows, SURFHEAT_LAMBDA(Index row) {
        for (const Entry link : links[row]) {
          if (link.column < row) {
            sets.merge(row, link.column);
          }
        }
      });
  return bulk::tabulate<Index>(graph.rows, SURFHEAT_LAMBDA(Index row) { return sets.find(row); });
}

Parts plan_parts(Here /*on*/, const Mirrored<Index>& lowest_rows,
                 const Mirrored<std::uint8_t>& is_free) {
  const Index rows = count_of(lowest_rows);
  const Index* const lowest = lowest_rows.on(here);
  const std::uint8_t* const free = is_free.on(here);
  const Mirrored<Index> numbers = bulk::prefix_sums<Index>(
      rows, SURFHEAT_LAMBDA(Index row) { return lowest[row] == row && free[row] != 0; });
  const Index* const number = numbers.on(here);
  Parts parts{bulk::tabulate<Index>(
      rows,
      SURFHEAT_LAMBDA(Index row) { return free[row] != 0 ? number[lowest[row]] : no_index; })};
  parts.members = bulk::group<Index>(numbers.back(), rows,
                                     bulk::Lookup<Index>{parts.of_row.on(here)}, bulk::Identity{});
  parts.plan = plan_sums(here, parts.members.starts());
  return parts;
}

}  // namespace surfheat::multigrid
