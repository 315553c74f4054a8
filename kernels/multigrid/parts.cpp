#include "kernels/multigrid/parts.hpp"

#include <algorithm>
#include <utility>

#include "kernels/parallel_scan.hpp"
#include "kernels/parallel_sets.hpp"
#include "kernels/parallel_sort.hpp"

namespace surfheat::multigrid {
namespace {

/// One GPU thread adds this many items at most.
constexpr Index items_per_sum = 64;

/// For each row, the lowest of its part.
RawVector<Index> lowest_rows(const Graph& links) {
  ConcurrentSets sets(links.rows);
  parallel_for(links.rows, [&](Index row) {
    for (std::size_t place = links.first(row); place < links.last(row); place += slice_rows) {
      if (links.columns[place] < row) {
        sets.merge(row, links.columns[place]);
      }
    }
  });
  return tabulate(links.rows, [&](Index row) { return sets.find(row); });
}

std::vector<std::vector<Index>> plan_rounds(RawVector<Index> sizes) {
  std::vector<std::vector<Index>> rounds;
  do {
    std::vector<Index>& starts = rounds.emplace_back(1, 0);
    for (Index& size : sizes) {
      for (Index left = size; left > 0; left -= items_per_sum) {
        starts.push_back(starts.back() + std::min(left, items_per_sum));
      }
      size = (size + items_per_sum - 1) / items_per_sum;
    }
  } while (rounds.back().size() > sizes.size() + 1);
  return rounds;
}

}  // namespace

Parts find_parts(const Graph& links, const std::vector<double>& inverse_capacity) {
  const auto is_free = [&](Index row) { return inverse_capacity[row] != 0; };
  RawVector<Index> of_row = lowest_rows(links);
  const auto numbers =
      prefix_sums<Index>(links.rows, [&](Index row) { return of_row[row] == row && is_free(row); });
  parallel_for(links.rows,
               [&](Index row) { of_row[row] = is_free(row) ? numbers[of_row[row]] : no_index; });

  const Index count = numbers.back();
  auto members = group_by_key<Index, Index>(count, links.rows, [&](Index row, const auto& put) {
    if (of_row[row] != no_index) {
      put(of_row[row], row);
    }
  });
  return {std::move(of_row), std::move(members.items), plan_rounds(tabulate(count, [&](Index part) {
            return members.starts[part + 1] - members.starts[part];
          }))};
}

}  // namespace surfheat::multigrid
