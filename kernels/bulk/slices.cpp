#include "kernels/bulk/slices.hpp"

#include "kernels/bulk/loops.hpp"
#include "kernels/packed_operator.hpp"

namespace surfheat {

Mirrored<Index> lay_out_slices(Here /*on*/, const Mirrored<Index>& lengths) {
  const Index rows = count_of(lengths);
  const auto slices = static_cast<Index>(chunk_count(rows, slice_rows));
  const Index* const length = lengths.on(here);
  const Mirrored<std::size_t> columns = bulk::prefix_sums<std::size_t>(
      slices, SURFHEAT_LAMBDA(Index slice) {
        Index width = 0;
        for (Index row = slice * slice_rows; row < std::min(rows, (slice + 1) * slice_rows);
             ++row) {
          width = std::max(width, length[row]);
        }
        return width;
      });
  if (columns.back() * slice_rows > most_sliced_entries) {
    return {};
  }
  const std::size_t* const before = columns.on(here);
  return bulk::tabulate<Index>(
      slices + 1, SURFHEAT_LAMBDA(Index slice) { return static_cast<Index>(before[slice]); });
}

}  // namespace surfheat
