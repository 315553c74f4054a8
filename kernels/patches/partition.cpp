#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/parallel.hpp"
#include "kernels/patches/rings.hpp"

namespace surfheat {
namespace {

/// Owned rows that hang together, and the share of a patch that they fill with their rings.
struct Piece {
  std::vector<Index> rows;
  double fill = 0;
};

/// Cuts a run of rows into pieces. Each grows from the first free row, ring by ring through the
/// free ones, until it fills a patch. That is within a few percent of relaxed Voronoi cells.
class Cutter {
 public:
  Cutter(const RowGraph& graph, const PatchSize& size, Index begin, Index end)
      : size_(size),
        begin_(begin),
        is_free_(end - begin, 1),
        growth_(graph),
        halo_(graph),
        typical_rows_(size.stepped_rows / 2) {}

  /// Returns nothing if one row alone overfills a patch.
  std::optional<std::vector<Piece>> cut() {
    std::vector<Piece> pieces;
    for (Index seed = begin_; seed < begin_ + count_of(is_free_); ++seed) {
      if (is_free(seed)) {
        pieces.push_back(piece_from(seed));
        if (pieces.back().rows.empty()) {
          return std::nullopt;
        }
        for (const Index row : pieces.back().rows) {
          is_free_[row - begin_] = 0;
        }
      }
    }
    return pieces;
  }

 private:
  static constexpr double full_enough = 0.95;
  static constexpr double aimed_fill = 0.98;

  bool is_free(Index row) const {
    return row >= begin_ && row - begin_ < count_of(is_free_) && is_free_[row - begin_] != 0;
  }

  /// The first `count` rows of the growth, or all that it can reach.
  std::span<const Index> first_rows(Index count) {
    while (count_of(growth_.rows()) < count && growth_.expand_within(begin_, is_free_)) {
    }
    return growth_.rows().first(std::min(count, count_of(growth_.rows())));
  }

  double fill_of(std::span<const Index> rows, Index stepped_rows) {
    constexpr double far_too_full = 4;
    halo_.start(rows);
    for (int ring = 0; ring < size_.depth; ++ring) {
      if (halo_.within(ring) > far_too_full * size_.slots) {
        return far_too_full;
      }
      halo_.expand();
    }
    // The last stepped slice may be nearly empty.
    return std::max(static_cast<double>(halo_.within(size_.depth - 1)) / stepped_rows,
                    static_cast<double>(halo_.within(size_.depth)) / (size_.slots - slice_rows));
  }

  Piece piece_from(Index seed) {
    growth_.start(std::span(&seed, 1));
    Piece piece = grow(size_.stepped_rows);
    const bool is_all_rings =
        count_of(piece.rows) < std::min(count_of(growth_.rows()), size_.stepped_rows / 32);
    if (is_all_rings) {
      piece = grow(size_.most_stepped_rows);
      piece.fill = 1;
    }
    if (!piece.rows.empty()) {
      add_enclosed_rows(piece.rows);
    }
    return piece;
  }

  /// Free rows whose own rings lie within those of `rows` come at no cost. They fill the bays of
  /// the outline, and are those that no path of fewer than `depth` steps joins to the outer ring.
  void add_enclosed_rows(std::vector<Index>& rows) {
    if (halo_.within(0) != count_of(rows)) {
      fill_of(rows, size_.stepped_rows);
    }
    const Index stepped = halo_.within(size_.depth - 1);
    std::vector<char> is_reached(stepped);
    std::vector<Index> reached;
    const auto reach = [&](Index place) {
      if (place < stepped && std::exchange(is_reached[place], 1) == 0) {
        reached.push_back(place);
      }
    };
    for (Index place = halo_.within(size_.depth - 2); place < stepped; ++place) {
      if (std::ranges::any_of(halo_.neighbours(place),
                              [&](Index other) { return other >= stepped; })) {
        reach(place);
      }
    }
    std::size_t next = 0;
    for (int steps = 2; steps < size_.depth; ++steps) {
      for (const std::size_t end = reached.size(); next < end; ++next) {
        std::ranges::for_each(halo_.neighbours(reached[next]), reach);
      }
    }
    for (Index place = halo_.within(0); place < stepped; ++place) {
      if (const Index row = halo_.rows()[place]; is_reached[place] == 0 && is_free(row)) {
        rows.push_back(row);
      }
    }
  }

  /// The most rows of the growth, nearly, that fit with their rings.
  Piece grow(Index stepped_rows) {
    Piece best;
    Index too_many = stepped_rows + 1;
    for (Index count = typical_rows_;
         best.fill < full_enough && count_of(best.rows) + 1 < too_many;) {
      count = std::clamp(count, count_of(best.rows) + 1, too_many - 1);
      const std::span<const Index> rows = first_rows(count);
      const double fill = fill_of(rows, stepped_rows);
      if (fill > 1) {
        too_many = count_of(rows);
      } else {
        best = {{rows.begin(), rows.end()}, fill};
        if (count_of(rows) < count) {
          return best;
        }
      }
      // The rings grow more slowly than what they surround.
      const double guess = count_of(rows) * std::pow(aimed_fill / fill, 1.3);
      const double margin = best.rows.empty() ? 0 : (too_many - count_of(best.rows)) / 16.0;
      count = static_cast<Index>(
          std::clamp(guess, fill > 1 ? count_of(best.rows) + margin : 0.0, too_many - margin));
    }
    typical_rows_ = (3 * typical_rows_ + count_of(best.rows)) / 4;
    return best;
  }

  PatchSize size_;
  Index begin_;
  std::vector<char> is_free_;
  Rings growth_;
  Rings halo_;
  Index typical_rows_;
};

/// Small parts of the surface, and the gaps between full pieces, share patches: the fullest first,
/// each into the first patch with room.
Partition share_patches(std::vector<Piece> pieces) {
  std::ranges::stable_sort(pieces, std::greater{}, &Piece::fill);
  Partition patches;
  std::vector<double> fills;
  for (Piece& piece : pieces) {
    const auto room =
        std::ranges::find_if(fills, [&](double fill) { return fill + piece.fill < 1 - 1e-9; });
    if (room == fills.end()) {
      fills.push_back(piece.fill);
      patches.push_back(std::move(piece.rows));
    } else {
      *room += piece.fill;
      std::ranges::copy(piece.rows, std::back_inserter(patches[room - fills.begin()]));
    }
  }
  return patches;
}

}  // namespace

std::optional<Partition> partition_rows(const RowGraph& graph, const PatchSize& size) {
  // No patch crosses from one run to the next, which costs a few percent, and lets threads share
  // the work.
  const std::size_t run_count =
      std::max(std::min(graph.rows / 60'000, 16), graph.rows / 300'000 + 1);
  const std::size_t run_rows = graph.rows / run_count + 1;
  std::vector<std::optional<Partition>> runs((graph.rows + run_rows - 1) / run_rows);
  parallel_chunks(graph.rows, run_rows, [&](std::size_t begin, std::size_t end) {
    if (auto pieces =
            Cutter(graph, size, static_cast<Index>(begin), static_cast<Index>(end)).cut()) {
      runs[begin / run_rows] = share_patches(std::move(*pieces));
    }
  });
  Partition partition;
  for (std::optional<Partition>& run : runs) {
    if (!run) {
      return std::nullopt;
    }
    std::ranges::move(*run, std::back_inserter(partition));
  }
  return partition;
}

}  // namespace surfheat
