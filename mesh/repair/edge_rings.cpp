#include "mesh/repair/edge_rings.hpp"

#include "kernels/bulk/loops.hpp"
#include "kernels/bulk/short_lists.hpp"

namespace surfheat {

Mirrored<Index> link_sides(Here /*on*/, Index vertex_count, std::span<const Triangle> triangles) {
  // A side's upper end, and in the lower half, the side.
  using Entry = std::uint64_t;
  const Triangle* const triangle = triangles.data();
  Buckets<Entry> by_lower_end = bulk::group<Entry>(
      vertex_count, 3 * count_of(triangles),
      SURFHEAT_LAMBDA(Index side) { return undirected(side_ends(triangle[side / 3], side))[0]; },
      SURFHEAT_LAMBDA(Index side) {
        return static_cast<Entry>(undirected(side_ends(triangle[side / 3], side))[1]) << 32U | side;
      });
  const BucketsView<Entry> entries = by_lower_end.edit_on(here);
  Mirrored<Index> links(here, 3 * triangles.size());
  Index* const next = links.edit_on(here);
  bulk::for_each(
      vertex_count, SURFHEAT_LAMBDA(Index vertex) {
        const std::span<Entry> sides = entries[vertex];
        sort_list(sides);
        for (std::size_t first = 0, i = 0; i < sides.size(); ++i) {
          const bool is_last = i + 1 == sides.size() || sides[i + 1] >> 32U != sides[i] >> 32U;
          next[static_cast<Index>(sides[i])] = static_cast<Index>(sides[is_last ? first : i + 1]);
          first = is_last ? i + 1 : first;
        }
      });
  return links;
}

}  // namespace surfheat
