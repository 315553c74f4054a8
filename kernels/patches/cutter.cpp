#include "kernels/patches/cutter.hpp"

#include <algorithm>
#include <cmath>

#include "core/atomics.hpp"
#include "kernels/patches/rings.hpp"

namespace surfheat {
namespace {

/// At a piece's first row: its rows with their rings. Zero at the others.
struct PieceMark {
  std::uint16_t stepped;
  std::uint16_t members;
};

/// Cuts a run of rows into pieces. Each grows from the first free row, ring by ring through the
/// free ones, until it fills a patch. That is within a few percent of relaxed Voronoi cells.
class Cutter {
 public:
  SURFHEAT_FUNCTOR Cutter(bulk::Team& team, const RowGraph& graph, const PatchSize& size,
                          Index begin, Index count)
      : team_(team),
        size_(size),
        begin_(begin),
        halo_(team, graph, most_found(size)),
        growth_(team, graph, size.slots),
        reached_(team.take<bool>(std::size_t{2} * size.slots)),
        is_free_(team.take<char>(count), count),
        typical_rows_(size.stepped_rows / 2) {}

  static std::size_t scratch_bytes(const PatchSize& size, Index count) {
    return Rings::scratch_bytes(most_found(size)) + Rings::scratch_bytes(size.slots) +
           std::size_t{2} * size.slots + count;
  }

  /// Writes the run's part of both lists. Returns false if one row alone overfills a patch.
  SURFHEAT_FUNCTOR bool cut(Index* rows, PieceMark* marks) {
    const auto count = static_cast<Index>(is_free_.size());
    team_.for_each(count, [&](Index i) {
      is_free_[i] = 1;
      marks[i] = {};
    });
    for (Index done = 0, next = 0; done < count;) {
      next = team_.first_where(next, count, [&](Index i) { return is_free_[i] != 0; });
      const Index seed = begin_ + next;
      growth_.start({&seed, 1});
      const Index grown = grow();
      if (grown == 0) {
        return false;
      }
      const std::span<const Index> own = growth_.rows().first(grown);
      if (halo_.within(0) != grown) {
        find_halo(own);
      }
      team_.for_each(grown, [&](Index i) { rows[done + i] = own[i]; });
      const Index taken = grown + list_enclosed_rows(rows + done + grown);
      team_.for_each(taken, [&](Index i) {
        is_free_[rows[done + i] - begin_] = 0;
        if (i == 0) {
          marks[done] = {static_cast<std::uint16_t>(halo_.within(size_.depth - 1)),
                         static_cast<std::uint16_t>(halo_.within(size_.depth))};
        }
      });
      done += taken;
    }
    return true;
  }

 private:
  static SURFHEAT_HOST_DEVICE Index most_found(const PatchSize& size) { return size.slots * 3 / 2; }

  SURFHEAT_FUNCTOR Index grown_rows() const { return static_cast<Index>(growth_.rows().size()); }

  SURFHEAT_FUNCTOR void find_halo(std::span<const Index> rows) {
    halo_.start(rows);
    for (int ring = 0; ring < size_.depth; ++ring) {
      halo_.expand();
    }
  }

  /// How many rows of the growth make the piece.
  SURFHEAT_FUNCTOR Index grow() {
    for (PatchSize size = size_;; size.stepped_rows = size.most_stepped_rows) {
      const Index count = most_that_fit(size);
      const bool is_all_rings = count < std::max(std::min(grown_rows(), size.stepped_rows / 32), 1);
      if (!is_all_rings || size.stepped_rows == size.most_stepped_rows) {
        return count;
      }
    }
  }

  /// Nearly, with their rings.
  SURFHEAT_FUNCTOR Index most_that_fit(const PatchSize& size) {
    constexpr double full_enough = 0.95;
    constexpr double aimed_fill = 0.98;
    constexpr double far_too_full = 3;
    Index best = 0;
    Index too_many = size.stepped_rows + 1;
    for (Index wanted = typical_rows_; best + 1 < too_many;) {
      wanted = std::max(best + 1, std::min(wanted, too_many - 1));
      while (grown_rows() < wanted && growth_.expand_within(begin_, is_free_)) {
      }
      const Index count = std::min(wanted, grown_rows());
      find_halo(growth_.rows().first(count));
      const double fill = halo_.is_overfull() ? far_too_full
                                              : size.filled_by(halo_.within(size.depth - 1),
                                                               halo_.within(size.depth));
      (fill > 1 ? too_many : best) = count;
      if (fill <= 1 && count < wanted) {
        return best;
      }
      if (fill <= 1 && fill >= full_enough) {
        break;
      }
      // The rings grow more slowly than what they surround. Roots round alike on both processors.
      const double ratio = aimed_fill / fill;
      const double guess = count * ratio * std::sqrt(std::sqrt(ratio));
      const double margin = best == 0 ? 0 : (too_many - best) / 16.0;
      wanted = static_cast<Index>(
          std::max(fill > 1 ? best + margin : 0.0, std::min(guess, too_many - margin)));
    }
    typical_rows_ = (3 * typical_rows_ + best) / 4;
    return best;
  }

  /// Free rows whose own rings lie within the halo come at no cost. They fill the bays of the
  /// outline, and are those that no path of fewer than `depth` steps joins to the outer ring.
  SURFHEAT_FUNCTOR Index list_enclosed_rows(Index* rows) {
    const Index owned = halo_.within(0);
    const Index stepped = halo_.within(size_.depth - 1);
    const Index members = halo_.within(size_.depth);
    // Before and after one more step from the outer ring.
    bool* was_reached = reached_;
    bool* is_reached = reached_ + members;
    team_.for_each(members,
                   [&](Index place) { was_reached[place] = is_reached[place] = place >= stepped; });
    for (int ring = size_.depth - 1; ring > 0; --ring) {
      const Index first = halo_.within(ring - 1);
      std::swap(was_reached, is_reached);
      team_.for_each(stepped - first, [&](Index i) {
        bool is_near = was_reached[first + i];
        if (!is_near) {
          halo_.for_each_neighbour(first + i, [&](Index other) { is_near |= was_reached[other]; });
        }
        is_reached[first + i] = is_near;
      });
    }
    const Index* const around = halo_.rows().data() + owned;
    return team_.select(
        stepped - owned,
        [&](Index i) {
          const auto offset = static_cast<unsigned>(around[i] - begin_);
          return !is_reached[owned + i] && offset < is_free_.size() && is_free_[offset] != 0;
        },
        [&](Index i, bool is_enclosed, Index before) {
          if (is_enclosed) {
            rows[before] = around[i];
          }
        });
  }

  const bulk::Team& team_;
  PatchSize size_;
  Index begin_;
  Rings halo_;
  Rings growth_;
  bool* reached_;
  std::span<char> is_free_;
  Index typical_rows_;
};

}  // namespace

std::optional<Partition> cut_into_pieces(Here /*on*/, const RowGraph& graph, const PatchSize& size,
                                         Index run_rows) {
  Partition partition{size.depth, {here, static_cast<std::size_t>(graph.rows)}};
  Mirrored<PieceMark> all_marks(here, graph.rows);
  Mirrored<Index> failures = bulk::filled<Index>(1, 0);
  Index* const rows = partition.rows.edit_on(here);
  PieceMark* const marks = all_marks.edit_on(here);
  Index* const failed = failures.edit_on(here);
  bulk::for_each_team(
      static_cast<Index>(chunk_count(graph.rows, run_rows)), Cutter::scratch_bytes(size, run_rows),
      SURFHEAT_LAMBDA(bulk::Team & team, Index run) {
        const Index begin = run * run_rows;
        Cutter cutter(team, graph, size, begin, std::min(run_rows, graph.rows - begin));
        if (!cutter.cut(rows + begin, marks + begin)) {
          team.for_each(1, [&](Index /*only*/) { add_shared(*failed, 1); });
        }
      });
  if (failures.back() > 0) {
    return std::nullopt;
  }
  const Mirrored<Index> all_firsts =
      bulk::indices_where(graph.rows, SURFHEAT_LAMBDA(Index i) { return marks[i].members > 0; });
  const Index* const firsts = all_firsts.on(here);
  const Index count = count_of(all_firsts);
  partition.pieces =
      bulk::tabulate<Partition::Piece>(
          count,
          SURFHEAT_LAMBDA(Index i) {
            const Index end = i + 1 < count ? firsts[i + 1] : graph.rows;
            return Partition::Piece{firsts[i], end - firsts[i], marks[firsts[i]].stepped,
                                    marks[firsts[i]].members};
          })
          .to_vector();
  return partition;
}

Mirrored<Index> rearranged(Here /*on*/, const Mirrored<Index>& rows, std::span<const Index> sources,
                           std::span<const Index> starts) {
  const Placed<Index> placed_sources(here, sources);
  const Placed<Index> placed_starts(here, starts);
  const Index* const source = placed_sources.data();
  const Index* const start = placed_starts.data();
  const Index* const from = rows.on(here);
  Mirrored<Index> result(here, rows.size());
  Index* const to = result.edit_on(here);
  bulk::for_each_team(
      count_of(sources), 0, SURFHEAT_LAMBDA(bulk::Team & team, Index i) {
        team.for_each(start[i + 1] - start[i],
                      [&](Index k) { to[start[i] + k] = from[source[i] + k]; });
      });
  return result;
}

Mirrored<BallSizes> sample_balls(Here /*on*/, const RowGraph& graph, Index count,
                                 Index enough_rows) {
  const Index most_rows = enough_rows * 3 / 2;
  Mirrored<BallSizes> all(here, count);
  BallSizes* const balls = all.edit_on(here);
  bulk::for_each_team(
      count, Rings::scratch_bytes(most_rows), SURFHEAT_LAMBDA(bulk::Team & team, Index i) {
        BallSizes& sizes = balls[i];
        const auto centre =
            static_cast<Index>((2 * std::int64_t{i} + 1) * graph.rows / (2 * count));
        Rings rings(team, graph, most_rows);
        rings.start({&centre, 1});
        std::size_t ring = 0;
        for (bool goes_on = true; goes_on; ++ring) {
          const Index size =
              rings.is_overfull() ? most_rows : static_cast<Index>(rings.rows().size());
          team.for_each(1, [&](Index /*only*/) { sizes[ring] = size; });
          goes_on = size < enough_rows && ring + 1 < sizes.size() &&
                    (rings.expand() || rings.is_overfull());
        }
        team.for_each(static_cast<Index>(sizes.size() - ring),
                      [&](Index k) { sizes[ring + k] = 0; });
      });
  return all;
}

}  // namespace surfheat
