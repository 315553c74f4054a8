#include "mesh/repair/flip_rounds.hpp"

#include <climits>

#include "core/atomics.hpp"
#include "core/hashing.hpp"
#include "kernels/bulk/loops.hpp"

namespace surfheat {
namespace {

/// A flip rewrites its two triangles, and links in the four beside them. So each due flip bids for
/// its two, and goes ahead if no lower bid lies on any of the six.
struct Round {
  IntrinsicTriangle* triangles;
  SideLink* links;
  Bid* bids;
  double margin;
  unsigned number;

  SURFHEAT_HOST_DEVICE Bid bid(Index place) const { return bid_of(place, number); }

  /// Among the triangles beside that of `side`.
  SURFHEAT_HOST_DEVICE bool is_lowest_near(Index side, Bid own) const {
    for (int steps = 0; steps < 3; ++steps) {
      if (const Index beside = links[turned(side, steps)].side;
          beside != no_index && bids[beside / 3] < own) {
        return false;
      }
    }
    return true;
  }

  SURFHEAT_HOST_DEVICE bool is_due(Index side) const {
    return needs_flip(triangles, side, links[side].side, margin);
  }
};

/// Takes sides that need a flip, and returns those that need one afterwards.
Mirrored<Index> play(const Round round, const Mirrored<Index>& sides) {
  constexpr std::size_t chunk = 512;
  const Index count = count_of(sides);
  const Index* const due = sides.on(here);
  bulk::for_each(
      count,
      SURFHEAT_LAMBDA(Index i) {
        lower_shared(round.bids[due[i] / 3], round.bid(i));
        lower_shared(round.bids[round.links[due[i]].side / 3], round.bid(i));
      },
      chunk);
  // The other side of each edge that is flipped.
  const Mirrored<Index> winners = bulk::tabulate<Index>(
      count,
      SURFHEAT_LAMBDA(Index i) {
        const Index twin = round.links[due[i]].side;
        const Bid own = round.bid(i);
        return round.is_lowest_near(due[i], own) && round.is_lowest_near(twin, own) ? twin
                                                                                    : no_index;
      },
      chunk);
  const Index* const won = winners.on(here);
  bulk::for_each(
      count,
      SURFHEAT_LAMBDA(Index i) {
        if (won[i] != no_index) {
          flip_edge(round.triangles, round.links, due[i],
                    [&](Index side) { return round.links + round.links[side].side; });
        }
      },
      chunk);

  // A flip checks the four sides around it, and so any edge that it has moved after that lost.
  const Mirrored<Index> checked = bulk::tabulate<Index>(
      4 * count, SURFHEAT_LAMBDA(Index check) {
        const Index i = check / 4;
        const Index own = check % 4 < 2 ? due[i] : won[i];
        const Index side =
            won[i] != no_index ? own - own % 3 + 1 + check % 2 : (check % 4 == 0 ? own : no_index);
        return side != no_index && round.is_due(side) ? side : no_index;
      });
  const Index* const found = checked.on(here);
  Mirrored<Index> next =
      bulk::indices_where(4 * count, SURFHEAT_LAMBDA(Index i) { return found[i] != no_index; });
  Index* const place = next.edit_on(here);
  bulk::for_each(count_of(next), SURFHEAT_LAMBDA(Index i) { place[i] = found[place[i]]; });
  return next;
}

}  // namespace

IntrinsicTriangles measure_triangles(Here /*on*/, const MeshView& mesh) {
  return bulk::tabulate<IntrinsicTriangle>(
      mesh.triangle_count, SURFHEAT_LAMBDA(Index i) {
        return IntrinsicTriangle{mesh.triangles[i], 1, side_lengths(mesh.corners(i))};
      });
}

Mirrored<Index> find_slackless(Here /*on*/, const IntrinsicTriangles& triangles) {
  const IntrinsicTriangle* const triangle = triangles.on(here);
  return bulk::indices_where(
      count_of(triangles),
      SURFHEAT_LAMBDA(Index i) { return longest_of(missing_slack(triangle[i].lengths)) > 0; });
}

Mirrored<std::uint8_t> flag_sides_between(Here /*on*/, const MeshView& mesh,
                                          const Mirrored<std::uint8_t>& flags) {
  const std::uint8_t* const flag = flags.on(here);
  return bulk::tabulate<std::uint8_t>(
      3 * mesh.triangle_count, SURFHEAT_LAMBDA(Index side) {
        const auto [from, to] = side_ends(mesh.triangles[side / 3], side);
        return static_cast<std::uint8_t>(flag[from] & flag[to]);
      });
}

Mirrored<SideLink> glue_twins(Here /*on*/, const IntrinsicTriangles& triangles,
                              const EdgeRings& rings, const Mirrored<std::uint8_t>& is_barred) {
  const IntrinsicTriangle* const triangle = triangles.on(here);
  const Index* const next = rings.links().on(here);
  const std::uint8_t* const barred = is_barred.empty() ? nullptr : is_barred.on(here);
  return bulk::tabulate<SideLink>(
      rings.side_count(), SURFHEAT_LAMBDA(Index side) {
        const Index other = next[side];
        const bool is_glued =
            other != side && next[other] == side && (barred == nullptr || barred[side] == 0) &&
            are_alike(triangle[side / 3].lengths[side % 3], triangle[other / 3].lengths[other % 3]);
        return is_glued ? link_between(triangle, side, other) : SideLink{};
      });
}

Mirrored<Index> flip_in_rounds(Here /*on*/, IntrinsicTriangles& triangles,
                               Mirrored<SideLink>& links, double margin) {
  const Round start{triangles.edit_on(here), links.edit_on(here), nullptr, margin, 0};
  Mirrored<Index> due = bulk::indices_where(
      count_of(links),
      SURFHEAT_LAMBDA(Index side) { return start.links[side].side > side && start.is_due(side); });
  Mirrored<Bid> bids = bulk::filled(due.empty() ? 0 : count_of(triangles), ULLONG_MAX);
  Round round = start;
  round.bids = bids.edit_on(here);
  // Should rounding make flips circle, the caller stops them.
  const auto most_rounds = [&] { return due.size() >= 1024 ? 200U : 64U; };
  for (round.number = 1; !due.empty() && round.number <= most_rounds(); ++round.number) {
    due = play(round, due);
  }
  return due;
}

Mirrored<Edge> find_obtuse_rims(Here /*on*/, const IntrinsicTriangles& triangles,
                                const Mirrored<SideLink>& links, double margin) {
  const IntrinsicTriangle* const triangle = triangles.on(here);
  const SideLink* const link = links.on(here);
  const Mirrored<Index> sides = bulk::indices_where(
      count_of(links), SURFHEAT_LAMBDA(Index side) {
        return link[side].side == no_index &&
               corner_cotangent(triangle[side / 3].lengths, side % 3) < -margin;
      });
  const Index* const side = sides.on(here);
  return bulk::tabulate<Edge>(
      count_of(sides),
      SURFHEAT_LAMBDA(Index i) { return side_ends(triangle[side[i] / 3].vertices, side[i]); });
}

}  // namespace surfheat
