#include "kernels/multigrid/coarsening.hpp"

#include <algorithm>

#include "core/parallel_scan.hpp"
#include "kernels/multigrid/sparse_accumulator.hpp"

namespace surfheat::multigrid {
namespace {

/// The rows of one slice, one after another.
struct Slice {
  std::vector<Entry> entries;
  std::size_t starts[slice_rows + 1]{};
  std::size_t width = 0;
};

/// Makes the rows of P' K P one by one, so that K P is never stored.
class GalerkinProduct {
 public:
  GalerkinProduct(const Graph& fine, const Transfer& transfer) : fine_(fine), transfer_(transfer) {}

  Slice slice(Index first, Index last) {
    Slice slice;
    entries_.clear();
    for (Index i = 0; i < slice_rows; ++i) {
      if (first + i < last) {
        append_row(first + i);
      }
      slice.starts[i + 1] = entries_.size();
      slice.width = std::max(slice.width, slice.starts[i + 1] - slice.starts[i]);
    }
    slice.entries = entries_;
    return slice;
  }

 private:
  /// The heat that flows into each fine row when coarse `row` alone is warm, gathered by parent.
  void append_row(Index row) {
    const auto& [starts, children] = transfer_.restrictor;
    for (Index k = starts[row]; k < starts[row + 1]; ++k) {
      const auto [child, warmth] = children[k];
      double outflow = 0;
      for (const auto [neighbour, conductance] : fine_[child]) {
        inflow_.add(neighbour, conductance * warmth);
        outflow += conductance * warmth;
      }
      inflow_.add(child, -outflow);
    }
    inflow_.drain([&](const Entry& inflow) {
      for (const auto& [parent, weight] : transfer_.prolongator[inflow.column].shares) {
        links_.add(parent, weight * inflow.value);
      }
    });
    links_.drain([&](const Entry& link) {
      if (link.column != row && link.value != 0) {
        entries_.push_back(link);
      }
    });
  }

  const Graph& fine_;
  const Transfer& transfer_;
  SparseAccumulator inflow_;
  SparseAccumulator links_;
  std::vector<Entry> entries_;
};

/// Few, since the coarsest levels have few rows, and long ones.
constexpr std::size_t slices_per_task = 2;

Graph lay_out(Index rows, const std::vector<Slice>& slices) {
  Graph graph{rows, prefix_sums<Index>(slices.size(), [&](auto i) { return slices[i].width; })};
  graph.columns.resize(std::size_t{slice_rows} * graph.slice_starts.back());
  graph.values.resize(graph.columns.size());
  const auto fill_row = [&](Index row) {
    const Slice& slice = slices[row / slice_rows];
    std::size_t next = slice.starts[row % slice_rows];
    const std::size_t end = slice.starts[row % slice_rows + 1];
    for (std::size_t place = graph.first(row); place < graph.last(row); place += slice_rows) {
      const Entry entry = next < end ? slice.entries[next++] : Entry{row, 0};
      graph.columns[place] = entry.column;
      graph.values[place] = entry.value;
    }
  };
  // Whole slices, since the CPU sweeps them whole.
  parallel_for(count_of(slices) * slice_rows, fill_row, slices_per_task * slice_rows);
  return graph;
}

Graph galerkin_graph(const Graph& fine, const Transfer& transfer, Index rows) {
  std::vector<Slice> slices(chunk_count(rows, slice_rows));
  const std::size_t together = std::max(slices_per_task, slices.size() / 1024);
  parallel_chunks(slices.size(), together, [&](std::size_t begin, std::size_t end) {
    GalerkinProduct product(fine, transfer);
    for (std::size_t i = begin; i < end; ++i) {
      slices[i] = product.slice(static_cast<Index>(i) * slice_rows, rows);
    }
  });
  return lay_out(rows, slices);
}

}  // namespace

std::vector<CoarseOperator> coarsen(const Graph& finest) {
  std::vector<CoarseOperator> levels;
  while (true) {
    const Graph& fine = levels.empty() ? finest : levels.back().graph;
    const Aggregates aggregates = aggregate(fine);
    if (aggregates.count == 0) {
      return levels;
    }
    Transfer transfer = make_transfer(fine, aggregates);
    Graph graph = galerkin_graph(fine, transfer, aggregates.count);
    levels.push_back({std::move(transfer), std::move(graph)});
  }
}

}  // namespace surfheat::multigrid
