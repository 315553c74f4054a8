#include "kernels/patches/builder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/parallel.hpp"
#include "kernels/patches/cutter.hpp"
#include "kernels/patches/layout.hpp"

namespace surfheat {
namespace {

/// How many rows lie within each distance of one row.
class Ball {
 public:
  explicit Ball(const BallSizes& sizes) : sizes_(sizes.begin(), std::ranges::find(sizes, 0)) {}

  /// The share of a patch of `rows` that is left, less `rings` on its outside.
  double inner_share(double rows, double rings) const {
    const auto beyond = std::ranges::upper_bound(sizes_, rows);
    if (beyond == sizes_.end()) {
      return 1;  // A whole part of the surface has no outside.
    }
    const double radius = static_cast<double>(beyond - sizes_.begin()) -
                          (*beyond - rows) / (*beyond - beyond[-1]) - rings;
    if (radius <= 0) {
      return 1 / rows;
    }
    const auto ring = static_cast<std::size_t>(radius);
    return std::lerp(sizes_[ring], sizes_[ring + 1], radius - std::floor(radius)) / rows;
  }

 private:
  std::vector<double> sizes_;
};

/// Predicts the time of a stage, from balls around rows that are spread over the graph.
class Forecast {
 public:
  Forecast(const RowGraph& graph, const PatchBudget& budget) : rows_(graph.rows), budget_(budget) {
    // More would cover the graph many times over.
    const Index count = std::clamp(graph.rows / budget.stepped_rows, 8, 32);
    const Mirrored<BallSizes> sizes =
        sample_balls(graph.processor, graph, count, budget.stepped_rows + 1);
    const std::vector<Ball> balls(sizes.begin(), sizes.end());

    const auto shares_of = [&](std::size_t slices) {
      // Patches fill the gaps between others, and so have this much more outline than balls.
      constexpr double outline = 1.3;
      for (int rings = 0; rings < max_patch_depth; ++rings) {
        for (const Ball& ball : balls) {
          shares_[slices][rings] +=
              ball.inner_share(static_cast<double>(slices + 1) * slice_rows, outline * rings) /
              static_cast<double>(balls.size());
        }
      }
    };
    shares_.resize(std::min(budget.stepped_rows / slice_rows, graph.rows / slice_rows + 2));
    parallel_for(shares_.size(), shares_of, 8);
  }

  double patches(const PatchSize& size) const {
    return correction_ * rows_ / size.stepped_rows / owned_share(size);
  }

  /// Makes `patches` right for this size, and so nearly right for others.
  void learn(const PatchSize& size, double actual_patches) {
    correction_ *= actual_patches / patches(size);
  }

  double stage_time(const PatchSize& size, double patches) const {
    const double turns = std::ceil(patches / budget_.workers);
    const double load = turns > 1 ? budget_.row_load : budget_.resident_row_load;
    // The owned rows' values must also go to memory and back, which costs half as much again.
    const double work = stages_a_row(size) * (turns > 1 ? 1 - budget_.hidden_share : 1) +
                        load * (1 + 1.5 * owned_share(size));
    const double patch_time =
        work * size.stepped_rows + budget_.patch_start + size.depth * budget_.stage_start;
    return (turns * patch_time + budget_.pass_start) / size.depth;
  }

  /// Whether full patches, at some depth, do less work than a stage that reads all weights.
  bool can_gain() const {
    for (int depth = 2; depth <= max_patch_depth; ++depth) {
      const PatchSize size{depth, most_useful_rows()};
      if ((budget_.row_load + stages_a_row(size)) / owned_share(size) / depth <
          budget_.row_load + 1) {
        return true;
      }
    }
    return false;
  }

  PatchSize best_size(int most_depth) const {
    // A patch too many costs a whole turn.
    constexpr double margin = 1.015;
    // Bounds the memory, but for a mesh so small that all its patches are on chip at once.
    constexpr double most_overlap = 2.45;
    PatchSize best;
    double least = HUGE_VAL;
    for (int depth = 2; depth <= most_depth; ++depth) {
      for (Index rows = most_useful_rows(); rows > 0; rows -= slice_rows) {
        const PatchSize size{depth, rows, budget_.stepped_rows, budget_.slots};
        const double count = margin * patches(size);
        const bool is_lean =
            depth == 2 || count <= budget_.workers || count * rows <= most_overlap * rows_;
        if (const double time = stage_time(size, count); is_lean && time < least) {
          least = time;
          best = size;
        }
      }
    }
    return best;
  }

 private:
  using Shares = std::array<double, max_patch_depth>;

  Index most_useful_rows() const { return count_of(shares_) * slice_rows; }
  const Shares& shares(const PatchSize& size) const {
    return shares_[size.stepped_rows / slice_rows - 1];
  }
  double owned_share(const PatchSize& size) const { return shares(size)[size.depth - 1]; }
  /// The mean over a patch's rows, in one pass.
  double stages_a_row(const PatchSize& size) const {
    return std::accumulate(shares(size).begin(), shares(size).begin() + size.depth, 0.0);
  }

  double rows_;
  PatchBudget budget_;
  /// For patches of one slice, of two and so on: the share that is left, less each count of rings.
  std::vector<Shares> shares_;
  double correction_ = 1.02;
};

/// The last turn leaves some workers idle, so it should be short. The others keep their order, in
/// which neighbours find each other's rows in the cache.
void put_small_ones_last(std::vector<Partition::Piece>& patches, Index workers) {
  if (count_of(patches) <= workers) {
    return;
  }
  std::vector<Index> sizes(patches.size());
  std::ranges::transform(patches, sizes.begin(), &Partition::Piece::count);
  const auto limit = sizes.begin() + count_of(sizes) % workers;
  std::ranges::nth_element(sizes, limit);
  std::ranges::stable_partition(
      patches, [&](const Partition::Piece& patch) { return patch.count >= *limit; });
}

}  // namespace

std::optional<Patches> build_patches(const RowGraph& graph, const PatchBudget& budget) {
  constexpr int most_tries = 4;
  Forecast forecast(graph, budget);
  if (!forecast.can_gain()) {
    return std::nullopt;
  }
  std::optional<Partition> best;
  double least = HUGE_VAL;
  int most_depth = max_patch_depth;
  for (int tries = 0; tries < most_tries && most_depth > 1;) {
    const PatchSize size = forecast.best_size(most_depth);
    // Another partition is worth its time only if it saves a good share of a turn.
    if (forecast.stage_time(size, forecast.patches(size)) > 0.93 * least) {
      break;
    }
    std::optional<Partition> partition = partition_rows(graph, size);
    if (!partition) {
      most_depth = size.depth - 1 - size.depth / 4;
      continue;
    }
    ++tries;
    const auto count = static_cast<double>(partition->pieces.size());
    forecast.learn(size, count);
    if (const double time = forecast.stage_time(size, count); time < least) {
      least = time;
      best = std::move(partition);
    }
  }

  if (!best || best->pieces.size() * budget.slots > std::numeric_limits<Index>::max()) {
    return std::nullopt;
  }
  put_small_ones_last(best->pieces, budget.workers);
  return lay_out_patches(graph.processor, graph, *best);
}

}  // namespace surfheat
