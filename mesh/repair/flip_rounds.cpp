#include "mesh/repair/flip_rounds.hpp"

#include <cstdint>
#include <limits>

#include "core/parallel_scan.hpp"
#include "core/shared_minimum.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {
namespace {

/// A flip rewrites its two triangles, and links in the four beside them. So each due flip bids for
/// its two, and goes ahead if no lower bid lies on any of the six.
class Rounds {
 public:
  Rounds(GluedTriangles& glued, double margin)
      : glued_(glued), margin_(margin), bids_(filled(glued.triangles().size(), no_bid)) {}

  /// Takes sides that need a flip, and returns those that need one afterwards.
  std::vector<Index> play(const std::vector<Index>& due) {
    constexpr std::size_t chunk_size = 512;
    ++round_;
    const auto place_bid = [&](std::size_t i) {
      lower_shared(bids_[due[i] / 3], bid(i));
      lower_shared(bids_[glued_.twin(due[i]) / 3], bid(i));
    };
    parallel_for(due.size(), place_bid, chunk_size);

    // The other side of each edge that is flipped.
    RawVector<Index> won(due.size());
    const auto judge = [&](std::size_t i) {
      const Index twin = glued_.twin(due[i]);
      won[i] = is_lowest_near(due[i], bid(i)) && is_lowest_near(twin, bid(i)) ? twin : no_index;
    };
    parallel_for(due.size(), judge, chunk_size);

    const auto flip = [&](std::size_t i) {
      if (won[i] != no_index) {
        glued_.flip(due[i]);
      }
    };
    parallel_for(due.size(), flip, chunk_size);

    // If a flip has moved an edge that lost, that flip checks it.
    RawVector<std::array<Index, 4>> next(due.size());
    const auto check = [&](std::size_t i) {
      const Index first = due[i] - due[i] % 3;
      const Index second = won[i] - won[i] % 3;
      next[i] = won[i] == no_index ? std::array{due[i], no_index, no_index, no_index}
                                   : std::array{first + 1, first + 2, second + 1, second + 2};
      for (Index& side : next[i]) {
        side = side != no_index && glued_.needs_flip(side, margin_) ? side : no_index;
      }
    };
    parallel_for(due.size(), check, chunk_size);
    return collect<Index>(due.size(), [&](std::size_t i, std::vector<Index>& sides) {
      std::ranges::remove_copy(next[i], std::back_inserter(sides), no_index);
    });
  }

 private:
  using Bid = std::uint64_t;
  static constexpr Bid no_bid = std::numeric_limits<Bid>::max();

  /// Below all bids of earlier rounds. An odd factor shuffles the places without a tie, so that a
  /// chain of neighbours does not wait on its first.
  Bid bid(std::size_t place) const {
    return Bid{~round_} << 32U | static_cast<std::uint32_t>(place * 0x9e3779b1U);
  }

  /// Among the triangles beside that of `side`.
  bool is_lowest_near(Index side, Bid own) const {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int steps) {
      const Index beside = glued_.twin(turned(side, steps));
      return beside == no_index || bids_[beside / 3] >= own;
    });
  }

  GluedTriangles& glued_;
  double margin_;
  RawVector<Bid> bids_;
  std::uint32_t round_ = 0;
};

}  // namespace

std::vector<Index> flip_in_rounds(GluedTriangles& glued, double margin) {
  constexpr std::size_t fewest_to_share = 1024;
  // Should rounding make flips circle, the caller stops them.
  constexpr int most_rounds = 200;
  std::vector<Index> due = indices_where(glued.side_count(), [&](Index side) {
    return glued.twin(side) > side && glued.needs_flip(side, margin);
  });
  if (due.size() >= fewest_to_share) {
    Rounds rounds(glued, margin);
    for (int round = 0; round < most_rounds && due.size() >= fewest_to_share; ++round) {
      due = rounds.play(due);
    }
  }
  return due;
}

}  // namespace surfheat
