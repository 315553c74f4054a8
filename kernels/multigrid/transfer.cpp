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
ProlongatorRow as_parents(std::span<Entry> terms) {
  if (terms.size() > max_parents) {
    std::ranges::partial_sort(terms, terms.begin() + max_parents, std::greater{}, &Entry::value);
    terms = terms.first(max_parents);
  }
  double total = 0;
  for (const Entry& term : terms) {
    total += term.value;
  }
  ProlongatorRow parents;
  std::ranges::fill(parents.shares, TransferEntry{terms[0].column, 0});
  parents.shares[0].weight = 1;
  for (std::size_t i = 1; i < terms.size(); ++i) {
    const auto units = static_cast<int>(terms[i].value / total * 0x1p24);
    parents.shares[i] = {terms[i].column, static_cast<float>(units) * 0x1p-24F};
    parents.shares[0].weight -= parents.shares[i].weight;
  }
  return parents;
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

RawVector<ProlongatorRow> make_prolongator(const Graph& graph, const Aggregates& aggregates) {
  RawVector<ProlongatorRow> prolongator(graph.rows);
  parallel_chunks(graph.rows, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    SparseAccumulator ties;
    std::vector<Entry> terms;
    for (auto row = static_cast<Index>(begin), last = static_cast<Index>(end); row < last; ++row) {
      if (aggregates.of_row[row] == no_index) {
        prolongator[row] = {};
        continue;
      }
      add_ties(graph, aggregates, row, ties);
      terms.clear();
      ties.drain([&](const Entry& term) { terms.push_back(term); });
      prolongator[row] = as_parents(terms);
    }
  });
  return prolongator;
}

}  // namespace

Transfer make_transfer(const Graph& graph, const Aggregates& aggregates) {
  Transfer transfer{make_prolongator(graph, aggregates)};
  transfer.restrictor = group_by_key<TransferEntry, Index>(
      aggregates.count, graph.rows, [&](Index row, const auto& put) {
        for (const auto& [parent, weight] : transfer.prolongator[row].shares) {
          if (weight > 0) {
            put(parent, TransferEntry{row, weight});
          }
        }
      });
  return transfer;
}

}  // namespace surfheat::multigrid
