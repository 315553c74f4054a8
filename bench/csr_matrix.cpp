#include "bench/csr_matrix.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace surfheat::bench {

CsrMatrix as_csr(const CotangentOperator& cotangent, const std::vector<double>& loss,
                 const RowOrder& order) {
  CsrMatrix matrix{.row_starts = {0}};
  for (const Index vertex : order.vertex_of_row) {
    matrix.row_starts.push_back(matrix.row_starts.back() + count_of(cotangent.neighbours[vertex]) +
                                1);
  }
  matrix.columns.resize(matrix.row_starts.back());
  matrix.values.resize(matrix.row_starts.back());
  parallel_for(count_of(order.vertex_of_row), [&](Index row) {
    const Index vertex = order.vertex_of_row[row];
    std::vector<Neighbour> entries{
        {row, loss.empty() ? 0 : -loss[vertex] * cotangent.area[vertex]}};
    for (const auto& [neighbour, weight] : cotangent.neighbours[vertex]) {
      entries.push_back({order.row_of_vertex[neighbour], weight});
      entries.front().weight -= weight;
    }
    std::ranges::sort(entries, {}, &Neighbour::vertex);
    Index place = matrix.row_starts[row];
    for (const auto& [column, weight] : entries) {
      matrix.columns[place] = column;
      matrix.values[place++] = weight / cotangent.area[vertex];
    }
  });
  return matrix;
}

}  // namespace surfheat::bench
