#include "sim/adaptation/error_gauge.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel_sort.hpp"
#include "mesh/bool_array.hpp"

namespace surfheat {

std::vector<float> choose_blocks(Index count, Scrutiny scrutiny,
                                 const std::function<double(Index block)>& spread_of) {
  constexpr Index steepest_blocks = 32;
  constexpr Index sampled_blocks = 16;
  if (scrutiny != Scrutiny::sample || count <= steepest_blocks + sampled_blocks) {
    return std::vector<float>(count, 1);
  }
  RawVector<double> spreads(count);
  parallel_for(count, [&](Index block) { spreads[block] = spread_of(block); }, 64);
  std::vector<Index> order = all_indices(count);
  parallel_sort(order, [&](Index a, Index b) { return spreads[a] > spreads[b]; });
  std::vector<float> counts(count);
  for (const Index block : std::span(order).first(steepest_blocks)) {
    counts[block] = 1;
  }
  // The others are drawn in proportion to the energy that they hold.
  const std::span others = std::span(order).subspan(steepest_blocks);
  const auto energy = [&](Index block) { return spreads[block] * spreads[block]; };
  const double stride =
      std::transform_reduce(others.begin(), others.end(), 0.0, std::plus<>(), energy) /
      sampled_blocks;
  double before = stride / 2;
  for (const Index block : others.first(stride > 0 ? others.size() : 0)) {
    const double draws =
        std::floor((before + energy(block)) / stride) - std::floor(before / stride);
    counts[block] = draws > 0 ? static_cast<float>(draws * stride / energy(block)) : 0;
    before += energy(block);
  }
  return counts;
}

}  // namespace surfheat
