#include "kernels/multigrid/transfer.hpp"

#include <algorithm>
#include <span>

#include "kernels/multigrid/sparse_accumulator.hpp"

namespace surfheat::multigrid {
namespace {

/// A row interpolates along the links that reach this share of its best one.
constexpr double followed_share = 0.1;
/// The weight of the Jacobi sweep that smooths the prolongator.
constexpr double smoothing_weight = 0.8;

/// The largest terms, scaled to sum to one. Their order is lost.
void set_parents(std::span<Entry> terms, std::span<TransferEntry> parents) {
  if (terms.size() > max_parents) {
    std::ranges::partial_sort(terms, terms.begin() + max_parents, std::greater{}, &Entry::value);
    terms = terms.first(max_parents);
  }
  double total = 0;
  for (const Entry& term : terms) {
    total += term.value;
  }
  std::ranges::fill(parents, TransferEntry{terms[0].column, 0});
  parents[0].weight = 1;
  for (std::size_t i = 1; i < terms.size(); ++i) {
    const auto units = static_cast<int>(terms[i].value / total * 0x1p24);
    parents[i] = {terms[i].column, static_cast<float>(units) * 0x1p-24F};
    parents[0].weight -= parents[i].weight;
  }
}

/// Adds up what ties a row to each aggregate, starting with its own.
void add_ties(const Graph& graph, const Aggregates& aggregates, Index row,
              SparseAccumulator& ties) {
  double best = 0;
  for (const Entry link : graph[row]) {
    best = std::max(best, link.value);
  }
  const Index own = aggregates.of_row[row];
  ties.add(own, 0);
  double followed = 0;
  for (const auto [column, conductance] : graph[row]) {
    if (conductance > followed_share * best && aggregates.of_row[column] != no_index) {
      ties.add(aggregates.of_row[column], smoothing_weight * conductance);
      followed += conductance;
    }
  }
  ties.add(own, followed > 0 ? (1 - smoothing_weight) * followed : 1);
}

RawVector<TransferEntry> make_prolongator(const Graph& graph, const Aggregates& aggregates) {
  RawVector<TransferEntry> prolongator(std::size_t{max_parents} * graph.rows);
  parallel_chunks(graph.rows, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    SparseAccumulator ties;
    std::vector<Entry> terms;
    for (auto row = static_cast<Index>(begin), last = static_cast<Index>(end); row < last; ++row) {
      const auto parents =
          std::span(prolongator).subspan(std::size_t{max_parents} * row, max_parents);
      if (aggregates.of_row[row] == no_index) {
        std::ranges::fill(parents, TransferEntry{});
        continue;
      }
      add_ties(graph, aggregates, row, ties);
      terms.clear();
      ties.drain([&](const Entry& term) { terms.push_back(term); });
      set_parents(terms, parents);
    }
  });
  return prolongator;
}

Transfer with_restrictor(Transfer transfer, const Aggregates& aggregates) {
  transfer.restrictor = group_by_key<TransferEntry, Index>(
      aggregates.count, count_of(aggregates.of_row), [&](Index row, const auto& put) {
        for (int k = 0; k < transfer.parents; ++k) {
          if (const auto [parent, weight] = transfer.parent_of(row, k); weight > 0) {
            put(parent, TransferEntry{row, weight});
          }
        }
      });
  return transfer;
}

}  // namespace

Transfer make_transfer(const Graph& graph, const Aggregates& aggregates) {
  return with_restrictor({make_prolongator(graph, aggregates)}, aggregates);
}

Transfer plain_transfer(const Aggregates& aggregates) {
  const auto parent_of = [&](std::size_t row) {
    const Index own = aggregates.of_row[row];
    return own == no_index ? TransferEntry{} : TransferEntry{own, 1};
  };
  return with_restrictor({tabulate(aggregates.of_row.size(), parent_of), 1}, aggregates);
}

}  // namespace surfheat::multigrid
