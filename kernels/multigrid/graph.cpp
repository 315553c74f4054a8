#include "kernels/multigrid/graph.hpp"

#include <utility>

#include "core/parallel.hpp"

namespace surfheat::multigrid {

void cut_fixed_rows(Graph& graph, const RawVector<double>& inverse_capacity) {
  parallel_for(graph.rows, [&](Index row) {
    for (std::size_t place = graph.first(row); place < graph.last(row); place += slice_rows) {
      if (inverse_capacity[row] == 0 || inverse_capacity[graph.columns[place]] == 0) {
        graph.columns[place] = row;
      }
    }
  });
}

void set_conductances(Graph& graph, RawVector<double> conductances) {
  graph.values = std::move(conductances);
  parallel_for(graph.rows, [&](Index row) {
    for (std::size_t place = graph.first(row); place < graph.last(row); place += slice_rows) {
      if (graph.columns[place] == row) {
        graph.values[place] = 0;
      }
    }
  });
}

}  // namespace surfheat::multigrid
