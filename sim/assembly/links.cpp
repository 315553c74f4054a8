#include "sim/assembly/links.hpp"

#include <algorithm>

namespace surfheat {

Buckets<Neighbour> sum_links(Index nodes, const std::vector<OwnedLink>& links) {
  Buckets<Neighbour> all(nodes, count_of(links), [&](Index i, const auto& put) {
    if (const OwnedLink& link = links[i]; link.from != link.to) {
      put(link.from, Neighbour{link.to, link.weight});
      put(link.to, Neighbour{link.from, link.weight});
    }
  });
  // Both ends add the same numbers in the same order, so the sums are symmetric to the bit.
  const RawVector<Index> counts = tabulate(nodes, [&](Index node) {
    const std::span<Neighbour> row = all[node];
    std::ranges::sort(row, {},
                      [](const Neighbour& each) { return std::pair(each.vertex, each.weight); });
    Index count = 0;
    for (const Neighbour each : row) {
      if (count > 0 && row[count - 1].vertex == each.vertex) {
        row[count - 1].weight += each.weight;
      } else {
        row[count++] = each;
      }
    }
    return count;
  });
  auto sums = Buckets<Neighbour>::with_sizes(nodes, [&](Index node) { return counts[node]; });
  parallel_for(nodes, [&](Index node) {
    std::ranges::copy(all[node].first(counts[node]), sums[node].begin());
  });
  return sums;
}

}  // namespace surfheat
