#include "kernels/multigrid/transfer.hpp"

#include "kernels/bulk/loops.hpp"

namespace surfheat::multigrid {
namespace {

/// A row interpolates along the links that reach this share of its best one.
constexpr double followed_share = 0.1;
/// The weight of the Jacobi sweep that smooths the prolongator.
constexpr double smoothing_weight = 0.8;

/// What ties a row to each aggregate. Only the strongest will count, so a hub forgets its weakest.
class Ties {
 public:
  SURFHEAT_HOST_DEVICE void add(Index aggregate, double value) {
    int place = 0;
    while (place < count_ && ties_[place].column != aggregate) {
      ++place;
    }
    if (place < count_) {
      ties_[place].value += value;
    } else if (count_ < most) {
      ties_[count_++] = {aggregate, value};
    } else {
      replace_weakest({aggregate, value});
    }
  }

  /// The largest, scaled to sum to one.
  SURFHEAT_HOST_DEVICE ProlongatorRow as_parents() {
    while (count_ > max_parents) {
      const int dropped = weakest();
      ties_[dropped] = ties_[--count_];
    }
    double total = 0;
    for (int i = 0; i < count_; ++i) {
      total += ties_[i].value;
    }
    ProlongatorRow parents{{{ties_[0].column, 1}}};
    for (int i = 1; i < max_parents; ++i) {
      const int units = i < count_ ? static_cast<int>(ties_[i].value / total * 0x1p24) : 0;
      parents.shares[i] = {ties_[i < count_ ? i : 0].column, static_cast<float>(units) * 0x1p-24F};
      parents.shares[0].weight -= parents.shares[i].weight;
    }
    return parents;
  }

 private:
  static constexpr int most = 8;

  SURFHEAT_HOST_DEVICE int weakest() const {
    int found = 0;
    for (int i = 1; i < count_; ++i) {
      found = ties_[i].value <= ties_[found].value ? i : found;
    }
    return found;
  }

  SURFHEAT_HOST_DEVICE void replace_weakest(const Entry& tie) {
    Entry& old = ties_[weakest()];
    old = tie.value > old.value ? tie : old;
  }

  Entry ties_[most];
  int count_ = 0;
};

SURFHEAT_HOST_DEVICE ProlongatorRow parents_of(Index row, const Links& links,
                                               const Index* aggregate_of) {
  double best = 0;
  for (const Entry link : links[row]) {
    best = std::max(best, link.value);
  }
  const auto is_followed = [&](const Entry& link) {
    return link.value > followed_share * best && aggregate_of[link.column] != no_index;
  };
  double followed = 0;
  for (const Entry link : links[row]) {
    followed += is_followed(link) ? link.value : 0;
  }
  Ties ties;
  ties.add(aggregate_of[row], followed > 0 ? (1 - smoothing_weight) * followed : 1);
  for (const Entry link : links[row]) {
    if (is_followed(link)) {
      ties.add(aggregate_of[link.column], smoothing_weight * link.value);
    }
  }
  return ties.as_parents();
}

}  // namespace

Transfer make_transfer(Here /*on*/, const Graph& graph, const Aggregates& aggregates) {
  const Links links = graph.on(here);
  const Index* const aggregate_of = aggregates.of_row.on(here);
  Transfer transfer{bulk::tabulate<ProlongatorRow>(
      graph.rows, SURFHEAT_LAMBDA(Index row) {
        return aggregate_of[row] == no_index ? ProlongatorRow{}
                                             : parents_of(row, links, aggregate_of);
      })};
  const ProlongatorRow* const parents = transfer.prolongator.on(here);
  transfer.restrictor = bulk::group<TransferEntry>(
      aggregates.count, max_parents * graph.rows,
      SURFHEAT_LAMBDA(Index i) {
        const TransferEntry share = parents[i / max_parents].shares[i % max_parents];
        return share.weight > 0 ? share.row : no_index;
      },
      SURFHEAT_LAMBDA(Index i) {
        return TransferEntry{i / max_parents,
                             parents[i / max_parents].shares[i % max_parents].weight};
      });
  return transfer;
}

}  // namespace surfheat::multigrid
