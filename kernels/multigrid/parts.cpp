#include "kernels/multigrid/parts.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel_scan.hpp"
#include "core/parallel_sets.hpp"
#include "core/parallel_sort.hpp"

namespace surfheat::multigrid {
namespace {

/// One GPU thread adds this many items at most.
constexpr Index items_per_sum = 64;

/// For each row, the lowest of its part.
RawVector<Index> lowest_rows_of(const Graph& links) {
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

Grouped<Index> group_by_part(const RawVector<Index>& part_of_row, Index parts) {
  const auto emit = [&](Index row, const auto& put) {
    if (part_of_row[row] != no_index) {
      put(part_of_row[row], row);
    }
  };
  // The general sort leaves all the rows of a part to one thread.
  constexpr Index few_parts = 512;
  return parts <= few_parts ? group_by_few_keys<Index>(parts, count_of(part_of_row), emit)
                            : group_by_key<Index>(parts, count_of(part_of_row), emit);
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

Parts find_parts(const Graph& links, const RawVector<double>& inverse_capacity) {
  return plan_parts(lowest_rows_of(links), inverse_capacity);
}

Parts plan_parts(const RawVector<Index>& lowest_rows, const RawVector<double>& inverse_capacity) {
  const Index rows = count_of(lowest_rows);
  const auto is_free = [&](Index row) { return inverse_capacity[row] != 0; };
  const auto numbers =
      prefix_sums<Index>(rows, [&](Index row) { return lowest_rows[row] == row && is_free(row); });
  RawVector<Index> of_row = tabulate(
      rows, [&](Index row) { return is_free(row) ? numbers[lowest_rows[row]] : no_index; });
  Grouped<Index> members = group_by_part(of_row, numbers.back());
  const auto size_of = [&](Index part) {
    return static_cast<Index>(members.starts[part + 1] - members.starts[part]);
  };
  return {std::move(of_row), std::move(members.items),
          plan_rounds(tabulate(numbers.back(), size_of))};
}

}  // namespace surfheat::multigrid
