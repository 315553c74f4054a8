#include "kernels/multigrid/coarsening.hpp"

#include <algorithm>

#include "kernels/multigrid/aggregation.hpp"
#include "kernels/packed_operator.hpp"
#include "kernels/parallel.hpp"

namespace surfheat::multigrid {
namespace {

/// The graph of P' K P, where K is the Laplacian of `graph`.
SparseRows galerkin_graph(const SparseRows& graph, const SparseRows& prolongation,
                          const SparseRows& restriction) {
  const SparseRows inflow = build_rows(graph.rows(), [&](Index row, RowSum& sum) {
    double total = 0;
    for (const auto& [neighbour, conductance] : graph[row]) {
      total += conductance;
      for (const auto& [parent, share] : prolongation[neighbour]) {
        sum.add(parent, conductance * share);
      }
    }
    for (const auto& [parent, share] : prolongation[row]) {
      sum.add(parent, -total * share);
    }
  });
  return build_rows(restriction.rows(), [&](Index row, RowSum& sum) {
    for (const auto& [child, share] : restriction[row]) {
      for (const auto& [column, value] : inflow[child]) {
        if (column != row) {
          sum.add(column, share * value);
        }
      }
    }
  });
}

std::vector<double> product(const SparseRows& matrix, const std::vector<double>& values) {
  std::vector<double> result(matrix.rows());
  parallel_for(matrix.rows(), [&](Index row) {
    for (const auto& [column, value] : matrix[row]) {
      result[row] += value * values[column];
    }
  });
  return result;
}

}  // namespace

SparseRows free_graph(const SlicedRows& conductances, const std::vector<double>& inverse_capacity) {
  return build_rows(count_of(inverse_capacity), [&](Index row, RowSum& sum) {
    if (inverse_capacity[row] == 0) {
      return;
    }
    const Index slice = row / slice_rows;
    for (Index k = conductances.slice_starts[slice]; k < conductances.slice_starts[slice + 1];
         ++k) {
      const Index place = k * slice_rows + row % slice_rows;
      const Index column = conductances.columns[place];
      if (column != row && inverse_capacity[column] != 0) {
        sum.add(column, conductances.values[place]);
      }
    }
  });
}

std::vector<CoarseOperator> coarsen(SparseRows graph, std::vector<double> capacity) {
  std::vector<CoarseOperator> levels;
  for (Aggregates groups = aggregate(graph); groups.count > 0; groups = aggregate(graph)) {
    const SparseRows prolongation = prolongator(graph, groups);
    const SparseRows restriction = transposed(prolongation, groups.count);
    graph = galerkin_graph(graph, prolongation, restriction);
    capacity = product(restriction, capacity);

    CoarseOperator level{sliced(prolongation), sliced(restriction), sliced(graph),
                         positive_sums(graph)};
    for (Index row = 0; row < graph.rows(); ++row) {
      level.coupling[row] *= 2;
      level.stiffness = std::max(level.stiffness, level.coupling[row] / capacity[row]);
    }
    levels.push_back(std::move(level));
  }
  return levels;
}

}  // namespace surfheat::multigrid
