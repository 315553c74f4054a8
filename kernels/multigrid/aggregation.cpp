#include "kernels/multigrid/aggregation.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/parallel.hpp"

namespace surfheat::multigrid {
namespace {

/// A link is strong from this share of the geometric mean of its two rows' sums.
constexpr double strong_share = 0.06;
/// A row interpolates along the links that reach this share of its best one.
constexpr double followed_share = 0.1;
/// The weight of the Jacobi sweep that smooths the prolongator.
constexpr double smoothing_weight = 0.8;
/// Without a cap, a hub would link all the aggregates around it to each other.
constexpr std::size_t max_parents = 6;

/// The row's largest positive entry among those that `admits` takes, or one in column `no_index`.
template <class Admits>
Entry best_link(const SparseRows::Row& links, const Admits& admits) {
  Entry best{no_index, 0};
  for (const Entry& link : links) {
    if (link.value > best.value && admits(link)) {
      best = link;
    }
  }
  return best;
}

Entry best_link(const SparseRows::Row& links) {
  return best_link(links, [](const Entry& /*link*/) { return true; });
}

class Aggregator {
 public:
  explicit Aggregator(const SparseRows& graph)
      : graph_(graph), roots_of_sums_(positive_sums(graph)), of_row_(graph.rows(), no_index) {
    parallel_for(graph.rows(),
                 [&](Index row) { roots_of_sums_[row] = std::sqrt(roots_of_sums_[row]); });
  }

  Aggregates run() && {
    take_whole_neighbourhoods();
    join_along_strong_links();
    join_the_rest();
    return {count_, std::move(of_row_)};
  }

 private:
  bool is_strong(Index row, const Entry& link) const {
    return link.value > strong_share * roots_of_sums_[row] * roots_of_sums_[link.column];
  }

  bool is_taken(Index row) const { return of_row_[row] != no_index; }

  bool has_free_neighbourhood(Index row) const {
    bool any = false;
    for (const Entry& link : graph_[row]) {
      if (is_strong(row, link)) {
        if (is_taken(link.column)) {
          return false;
        }
        any = true;
      }
    }
    return any;
  }

  /// Serial, because aggregates that grow as one front pack tightly.
  void take_whole_neighbourhoods() {
    for (Index row = 0; row < graph_.rows(); ++row) {
      if (is_taken(row) || !has_free_neighbourhood(row)) {
        continue;
      }
      of_row_[row] = count_;
      for (const Entry& link : graph_[row]) {
        if (is_strong(row, link)) {
          of_row_[link.column] = count_;
        }
      }
      ++count_;
    }
  }

  void join_along_strong_links() {
    std::vector<Index> joined = of_row_;
    parallel_for(graph_.rows(), [&](Index row) {
      if (is_taken(row)) {
        return;
      }
      const Entry best = best_link(graph_[row], [&](const Entry& link) {
        return is_taken(link.column) && is_strong(row, link);
      });
      if (best.column != no_index) {
        joined[row] = of_row_[best.column];
      }
    });
    of_row_ = std::move(joined);
  }

  /// Hubs, and poor conductors among good ones, have no strong link. They follow their best one.
  void join_the_rest() {
    for (Index row = 0; row < graph_.rows(); ++row) {
      const Index partner = is_taken(row) ? no_index : best_link(graph_[row]).column;
      if (partner == no_index) {
        continue;
      }
      if (!is_taken(partner)) {
        of_row_[partner] = count_++;
      }
      of_row_[row] = of_row_[partner];
    }
  }

  const SparseRows& graph_;
  std::vector<double> roots_of_sums_;
  std::vector<Index> of_row_;
  Index count_ = 0;
};

}  // namespace

std::vector<double> positive_sums(const SparseRows& graph) {
  std::vector<double> sums(graph.rows());
  parallel_for(graph.rows(), [&](Index row) {
    for (const Entry& link : graph[row]) {
      sums[row] += std::max(link.value, 0.0);
    }
  });
  return sums;
}

Aggregates aggregate(const SparseRows& graph) {
  return Aggregator(graph).run();
}

SparseRows prolongator(const SparseRows& graph, const Aggregates& aggregates) {
  return build_rows(graph.rows(), [&](Index row, RowSum& parents) {
    if (aggregates.of_row[row] == no_index) {
      return;
    }
    const double least = followed_share * best_link(graph[row]).value;
    double followed = 0;
    for (const auto& [column, conductance] : graph[row]) {
      if (conductance > least && aggregates.of_row[column] != no_index) {
        parents.add(aggregates.of_row[column], smoothing_weight * conductance);
        followed += conductance;
      }
    }
    parents.add(aggregates.of_row[row], followed > 0 ? (1 - smoothing_weight) * followed : 1);
    parents.keep_largest_as_shares(max_parents);
  });
}

}  // namespace surfheat::multigrid
