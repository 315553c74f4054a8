#include "kernels/multigrid/aggregation.hpp"

#include <climits>
#include <cmath>

#include "core/hashing.hpp"
#include "core/parallel_sets.hpp"
#include "kernels/bulk/loops.hpp"

namespace surfheat::multigrid {
namespace {

/// One thread takes this many rows in turn, because aggregates that grow as one front pack tightly.
constexpr Index block_rows = 256;

/// The aggregates so far.
struct Seeds {
  Links links;
  const double* roots_of_sums;
  /// For each row, the one from which its aggregate grew, or `no_index`.
  Index* seed_of;

  SURFHEAT_HOST_DEVICE bool is_strong(Index row, const Entry& link) const {
    return link.value > strong_share * roots_of_sums[row] * roots_of_sums[link.column];
  }

  SURFHEAT_HOST_DEVICE bool is_taken(Index row) const { return seed_of[row] != no_index; }

  /// Whether the row has strong neighbours, and they and it are all free, and from `begin` up to
  /// `end`. It looks at no other row.
  SURFHEAT_HOST_DEVICE bool may_be_seed(Index row, Index begin = 0, Index end = INT_MAX) const {
    if (is_taken(row)) {
      return false;
    }
    bool has_strong = false;
    for (const Entry link : links[row]) {
      if (is_strong(row, link)) {
        if (link.column < begin || link.column >= end || is_taken(link.column)) {
          return false;
        }
        has_strong = true;
      }
    }
    return has_strong;
  }

  /// The row and its strong neighbours.
  template <class Visit>
  SURFHEAT_FUNCTOR void around(Index row, const Visit& visit) const {
    visit(row);
    for (const Entry link : links[row]) {
      if (is_strong(row, link)) {
        visit(link.column);
      }
    }
  }

  SURFHEAT_FUNCTOR void take(Index row) const {
    around(row, [&](Index member) { seed_of[member] = row; });
  }

  /// The row whose aggregate this one joins: a taken one along its best strong link. Hubs, and poor
  /// conductors among good ones, have none, and follow their best link of all.
  SURFHEAT_HOST_DEVICE Index partner_of(Index row) const {
    Entry best;
    Entry best_taken;
    for (const Entry link : links[row]) {
      best = link.value > best.value ? link : best;
      if (link.value > best_taken.value && is_taken(link.column) && is_strong(row, link)) {
        best_taken = link;
      }
    }
    return best_taken.column != no_index ? best_taken.column : best.column;
  }
};

/// Blocks are compact, as rows are in octree order.
void seed_within_blocks(const Seeds seeds, Index rows) {
  bulk::for_each(
      static_cast<Index>(chunk_count(rows, block_rows)),
      SURFHEAT_LAMBDA(Index block) {
        const Index begin = block * block_rows;
        const Index end = std::min(rows, begin + block_rows);
        for (Index row = begin; row < end; ++row) {
          if (seeds.may_be_seed(row, begin, end)) {
            seeds.take(row);
          }
        }
      },
      default_chunk_size / block_rows);
}

/// Each row that may still be a seed bids for its neighbourhood, and takes it if it wins all of it.
void seed_on_seams(const Seeds seeds, Index rows) {
  Mirrored<Bid> lowest_bids = bulk::filled(rows, ULLONG_MAX);
  Bid* const bids = lowest_bids.edit_on(here);
  const Mirrored<Index> candidates =
      bulk::indices_where(rows, SURFHEAT_LAMBDA(Index row) { return seeds.may_be_seed(row); });
  const Index* const candidate = candidates.on(here);
  for (unsigned round = 1;; ++round) {
    const Index bidders = bulk::count_where(
        count_of(candidates), SURFHEAT_LAMBDA(Index i) {
          const Index row = candidate[i];
          const bool does_bid = seeds.may_be_seed(row);
          if (does_bid) {
            seeds.around(row, [&](Index other) { lower_shared(bids[other], bid_of(row, round)); });
          }
          return does_bid;
        });
    if (bidders == 0) {
      return;
    }
    bulk::for_each(
        count_of(candidates), SURFHEAT_LAMBDA(Index i) {
          const Index row = candidate[i];
          bool has_won = true;
          seeds.around(row, [&](Index other) { has_won &= bids[other] == bid_of(row, round); });
          if (has_won) {
            seeds.take(row);
          }
        });
  }
}

/// Each row is tied to one other, so no two seeds come together.
Aggregates join_the_rest(const Seeds seeds, Index rows) {
  Mirrored<Index> parents = bulk::tabulate<Index>(rows, bulk::Identity{});
  Mirrored<Index> memberships = bulk::filled(rows, 0);
  const SharedSets sets{parents.edit_on(here)};
  Index* const is_member = memberships.edit_on(here);
  bulk::for_each(
      rows, SURFHEAT_LAMBDA(Index row) {
        const Index other = seeds.is_taken(row) ? seeds.seed_of[row] : seeds.partner_of(row);
        if (other != no_index) {
          sets.merge(row, other);
          store_shared(is_member[row], 1);
          store_shared(is_member[other], 1);
        }
      });
  const Mirrored<Index> numbers = bulk::prefix_sums<Index>(
      rows, SURFHEAT_LAMBDA(Index row) { return is_member[row] != 0 && sets.find(row) == row; });
  const Index* const number = numbers.on(here);
  return {numbers.back(), bulk::tabulate<Index>(
                              rows, SURFHEAT_LAMBDA(Index row) {
                                return is_member[row] != 0 ? number[sets.find(row)] : no_index;
                              })};
}

}  // namespace

Aggregates aggregate(Here /*on*/, const Graph& graph) {
  const Links links = graph.on(here);
  const Mirrored<double> roots_of_sums = bulk::tabulate<double>(
      graph.rows, SURFHEAT_LAMBDA(Index row) {
        double sum = 0;
        for (const Entry link : links[row]) {
          sum += std::max(link.value, 0.0);
        }
        return std::sqrt(sum);
      });
  Mirrored<Index> seed_of = bulk::filled(graph.rows, no_index);
  const Seeds seeds{links, roots_of_sums.on(here), seed_of.edit_on(here)};
  seed_within_blocks(seeds, graph.rows);
  seed_on_seams(seeds, graph.rows);
  return join_the_rest(seeds, graph.rows);
}

}  // namespace surfheat::multigrid
