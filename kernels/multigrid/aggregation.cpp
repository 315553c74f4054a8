#include "kernels/multigrid/aggregation.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel_scan.hpp"

namespace surfheat::multigrid {
namespace {

/// One thread takes this many rows in turn, because aggregates that grow as one front pack tightly.
constexpr std::size_t block_rows = 8192;

/// The column of the row's largest positive entry among those that `admits` takes, or `no_index`.
template <class Admits>
Index best_link(const Graph::Row& links, const Admits& admits) {
  Entry best;
  for (const Entry link : links) {
    if (link.value > best.value && admits(link)) {
      best = link;
    }
  }
  return best.column;
}

double root_of_sum(const Graph::Row& links) {
  double sum = 0;
  for (const Entry link : links) {
    sum += std::max(link.value, 0.0);
  }
  return std::sqrt(sum);
}

class Aggregator {
 public:
  explicit Aggregator(const Graph& graph)
      : graph_(graph),
        roots_of_sums_(tabulate(graph.rows, [&](Index row) { return root_of_sum(graph[row]); })),
        seed_of_(filled(graph.rows, no_index)) {}

  Aggregates run() && {
    take_whole_neighbourhoods();
    join_along_strong_links();
    join_the_rest();
    const auto numbers =
        prefix_sums<Index>(graph_.rows, [&](Index row) { return seed_of_[row] == row; });
    parallel_for(graph_.rows, [&](Index row) {
      seed_of_[row] = is_taken(row) ? numbers[seed_of_[row]] : no_index;
    });
    return {numbers.back(), std::move(seed_of_)};
  }

 private:
  bool is_strong(Index row, const Entry& link) const {
    return link.value > strong_share * roots_of_sums_[row] * roots_of_sums_[link.column];
  }

  bool is_taken(Index row) const { return seed_of_[row] != no_index; }

  /// Makes an aggregate of the row and its strong neighbours, if none of them is taken. It touches
  /// only the rows from `begin` up to `end`, and returns false if those do not settle the matter.
  bool try_as_seed(Index row, Index begin, Index end) {
    if (is_taken(row)) {
      return true;
    }
    bool is_inside = true;
    for (const Entry link : graph_[row]) {
      if (link.column < begin || link.column >= end) {
        is_inside = is_inside && !is_strong(row, link);
      } else if (is_taken(link.column) && is_strong(row, link)) {
        return true;
      }
    }
    if (!is_inside) {
      return false;
    }
    for (const Entry link : graph_[row]) {
      if (is_strong(row, link)) {
        seed_of_[row] = seed_of_[link.column] = row;
      }
    }
    return true;
  }

  /// First within blocks, which are compact as rows are in octree order, and then on their seams.
  void take_whole_neighbourhoods() {
    std::vector<std::vector<Index>> seams(chunk_count(graph_.rows, block_rows));
    parallel_chunks(graph_.rows, block_rows, [&](std::size_t begin, std::size_t end) {
      const auto first = static_cast<Index>(begin);
      const auto last = static_cast<Index>(end);
      for (Index row = first; row < last; ++row) {
        if (!try_as_seed(row, first, last)) {
          seams[begin / block_rows].push_back(row);
        }
      }
    });
    for (const std::vector<Index>& seam : seams) {
      for (const Index row : seam) {
        try_as_seed(row, 0, graph_.rows);
      }
    }
  }

  void join_along_strong_links() {
    seed_of_ = tabulate(graph_.rows, [&](Index row) {
      const Index partner = is_taken(row) ? row : best_link(graph_[row], [&](const Entry& link) {
        return is_taken(link.column) && is_strong(row, link);
      });
      return partner == no_index ? no_index : seed_of_[partner];
    });
  }

  /// Hubs, and poor conductors among good ones, have no strong link. They follow their best one.
  void join_the_rest() {
    using Pair = std::pair<Index, Index>;
    const auto pairs = collect<Pair>(graph_.rows, [&](Index row, std::vector<Pair>& found) {
      if (!is_taken(row) && roots_of_sums_[row] > 0) {
        found.emplace_back(row, best_link(graph_[row], [](const Entry& /*link*/) { return true; }));
      }
    });
    for (const auto& [row, partner] : pairs) {
      if (!is_taken(row)) {
        seed_of_[row] = seed_of_[partner] = is_taken(partner) ? seed_of_[partner] : partner;
      }
    }
  }

  const Graph& graph_;
  RawVector<double> roots_of_sums_;
  /// For each row, the one from which its aggregate grew.
  RawVector<Index> seed_of_;
};

}  // namespace

Aggregates aggregate(const Graph& graph) {
  return Aggregator(graph).run();
}

}  // namespace surfheat::multigrid
