#include "kernels/multigrid/coarsening.hpp"

#include <stdexcept>

#include "core/hashing.hpp"
#include "kernels/bulk/loops.hpp"
#include "kernels/bulk/slices.hpp"

namespace surfheat::multigrid {
namespace {

/// Few, since the coarsest levels have few rows, and long ones.
constexpr std::size_t rows_in_a_task = 64;

/// Adds up the terms of one sparse row by column, in a hash table, so that a row of any length
/// takes linear time.
class RowSum {
 public:
  SURFHEAT_HOST_DEVICE explicit RowSum(std::span<Entry> table) : table_(table) {
    for (Entry& entry : table) {
      entry = {};
    }
  }

  SURFHEAT_HOST_DEVICE void add(Index column, double value) {
    if (is_full()) {
      return;
    }
    std::size_t place = shuffled(column) * table_.size() >> 32U;
    while (table_[place].column != column && table_[place].column != no_index) {
      place = place + 1 < table_.size() ? place + 1 : 0;
    }
    used_ += table_[place].column == no_index ? 1 : 0;
    table_[place] = {column, table_[place].value + value};
  }

  /// Then it may have missed some terms.
  SURFHEAT_HOST_DEVICE bool is_full() const { return 4 * used_ >= 3 * table_.size(); }

  /// Moves the sums that are not zero to the table's start, and counts them.
  SURFHEAT_HOST_DEVICE Index finish() {
    Index count = 0;
    for (const Entry entry : table_) {
      if (entry.value != 0) {
        table_[count++] = entry;
      }
    }
    return count;
  }

 private:
  std::span<Entry> table_;
  std::size_t used_ = 0;
};

/// Makes the rows of P' K P one by one, so that K P is never stored.
struct GalerkinProduct {
  Links fine;
  const ProlongatorRow* parents;
  BucketsView<const TransferEntry> children;

  /// The heat that flows into each fine row when coarse `row` alone is warm, gathered by parent.
  SURFHEAT_HOST_DEVICE void add_row(Index row, RowSum& sum) const {
    const auto hand_up = [&](Index target, double inflow) {
      const ProlongatorRow own = parents[target];
      for (const TransferEntry& parent : own.shares) {
        if (parent.weight != 0 && parent.row != row) {
          sum.add(parent.row, parent.weight * inflow);
        }
      }
    };
    for (const TransferEntry child : children[row]) {
      double outflow = 0;
      for (const Entry link : fine[child.row]) {
        if (link.value != 0) {
          hand_up(link.column, link.value * child.weight);
          outflow += link.value * child.weight;
        }
      }
      hand_up(child.row, -outflow);
    }
  }

  /// The fine links that the row's sum goes over. Each brings at most `max_parents` columns.
  SURFHEAT_HOST_DEVICE std::size_t terms_of(Index row) const {
    std::size_t terms = 0;
    for (const TransferEntry child : children[row]) {
      terms += fine.width(child.row) + 1;
    }
    return terms;
  }
};

Graph laid_out(const Buckets<Entry>& tables, const Mirrored<Index>& lengths) {
  const Index rows = count_of(lengths);
  Graph graph{rows, lay_out_slices(here, lengths)};
  if (graph.slice_starts.empty()) {
    throw std::length_error("a coarse level of the multigrid has too many links");
  }
  const std::size_t entries = std::size_t{slice_rows} * graph.slice_starts.back();
  graph.columns = Mirrored<Index>(here, entries);
  graph.values = Mirrored<double>(here, entries);
  Index* const columns = graph.columns.edit_on(here);
  double* const values = graph.values.edit_on(here);
  const Links links = graph.on(here);
  const BucketsView<const Entry> sums = tables.on(here);
  const Index* const length = lengths.on(here);
  // Whole slices, since the CPU sweeps them whole.
  bulk::for_each((count_of(graph.slice_starts) - 1) * slice_rows, SURFHEAT_LAMBDA(Index row) {
    for (Index k = 0, place = links.first(row); place < links.last(row); ++k, place += slice_rows) {
      const Entry entry = row < rows && k < length[row] ? sums[row][k] : Entry{row, 0};
      columns[place] = entry.column;
      values[place] = entry.value;
    }
  });
  return graph;
}

Graph galerkin_graph(const Graph& fine, const Transfer& transfer) {
  const GalerkinProduct product{fine.on(here), transfer.prolongator.on(here),
                                transfer.restrictor.on(here)};
  const Index rows = transfer.restrictor.key_count();
  Mirrored<std::size_t> sizes = bulk::tabulate<std::size_t>(
      rows, SURFHEAT_LAMBDA(Index row) { return 24 + product.terms_of(row) / 8; });
  std::size_t* const size = sizes.edit_on(here);
  // Tables of that size are nearly always enough. One that is not grows, and all start again.
  while (true) {
    Mirrored<std::size_t> starts =
        bulk::prefix_sums<std::size_t>(rows, bulk::Lookup<std::size_t>{size});
    Mirrored<Entry> room(here, starts.back());
    Buckets<Entry> tables(std::move(starts), std::move(room));
    const BucketsView<Entry> table = tables.edit_on(here);
    const Mirrored<Index> lengths = bulk::tabulate<Index>(
        rows,
        SURFHEAT_LAMBDA(Index row) {
          RowSum sum(table[row]);
          product.add_row(row, sum);
          size[row] *= sum.is_full() ? 8 : 1;
          return sum.is_full() ? no_index : sum.finish();
        },
        rows_in_a_task);
    const Index* const length = lengths.on(here);
    if (bulk::count_where(rows, SURFHEAT_LAMBDA(Index row) { return length[row] < 0; }) == 0) {
      return laid_out(tables, lengths);
    }
  }
}

}  // namespace

std::optional<CoarseOperator> coarsen(Here /*on*/, const Graph& fine) {
  const Aggregates aggregates = aggregate(here, fine);
  if (aggregates.count == 0) {
    return std::nullopt;
  }
  Transfer transfer = make_transfer(here, fine, aggregates);
  Graph graph = galerkin_graph(fine, transfer);
  return CoarseOperator{std::move(transfer), std::move(graph)};
}

}  // namespace surfheat::multigrid
