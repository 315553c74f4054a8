#include "kernels/multigrid/parts.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/packed_operator.hpp"

namespace surfheat::multigrid {
namespace {

/// One GPU thread adds this many items at most.
constexpr Index items_per_sum = 64;

/// For each row, a row of its part that is lower, or itself if it is the lowest.
std::vector<Index> link_to_lowest(const SlicedRows& links,
                                  const std::vector<double>& inverse_capacity) {
  std::vector<Index> lower(inverse_capacity.size());
  std::iota(lower.begin(), lower.end(), 0);
  const auto lowest = [&](Index row) {
    while (lower[row] != row) {
      lower[row] = lower[lower[row]];
      row = lower[row];
    }
    return row;
  };
  for (Index row = 0; row < count_of(lower); ++row) {
    const Index slice = row / slice_rows;
    for (Index k = links.slice_starts[slice]; k < links.slice_starts[slice + 1]; ++k) {
      const Index column = links.columns[k * slice_rows + row % slice_rows];
      if (column < row && inverse_capacity[row] != 0 && inverse_capacity[column] != 0) {
        const Index a = lowest(row);
        const Index b = lowest(column);
        lower[std::max(a, b)] = std::min(a, b);
      }
    }
  }
  return lower;
}

std::vector<std::vector<Index>> plan_rounds(std::vector<Index> sizes) {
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

Parts find_parts(const SlicedRows& links, const std::vector<double>& inverse_capacity) {
  const std::vector<Index> lower = link_to_lowest(links, inverse_capacity);
  Parts parts{std::vector<Index>(lower.size(), no_index)};
  std::vector<Index> sizes;
  for (Index row = 0; row < count_of(lower); ++row) {
    if (inverse_capacity[row] == 0) {
      continue;
    }
    if (lower[row] == row) {
      parts.of_row[row] = count_of(sizes);
      sizes.push_back(0);
    }
    parts.of_row[row] = parts.of_row[lower[row]];
    ++sizes[parts.of_row[row]];
  }

  std::vector<Index> next(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), next.begin(), 0);
  parts.members.resize(std::reduce(sizes.begin(), sizes.end()));
  for (Index row = 0; row < count_of(lower); ++row) {
    if (parts.of_row[row] != no_index) {
      parts.members[next[parts.of_row[row]]++] = row;
    }
  }
  parts.round_starts = plan_rounds(std::move(sizes));
  return parts;
}

}  // namespace surfheat::multigrid
