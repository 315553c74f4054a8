#include <gtest/gtest.h>

#include "core/call_scope.hpp"
#include "kernels/cpu/outflow_loops.hpp"
#include "mesh/packing.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/fields.hpp"

namespace surfheat::multigrid {
namespace {

/// Has no loops of its own, and so takes those of a GPU.
struct RowByRow : CpuExecutor {};

struct Record {
  using Result = Index;

  double* outflows;

  Result operator()(Index row, double outflow) const {
    outflows[row] += outflow;
    return 1;
  }
  static Result merge(Result a, Result b) { return a + b; }
};

TEST(OutflowLoops, SlicesAndRowsGiveTheProductOnceForEachRow) {
  const TriangleMesh mesh = make_sphere(5);
  const CotangentOperator cotangent = cotangent_operator(mesh);
  const RowOrder order = octree_order(mesh);
  const PackedOperator packed = pack(cotangent.neighbours, cotangent.area, cotangent.area, order);
  const Index rows = packed.rows();
  const std::vector<double> x = test::random_values(packed.padded_rows(), 1);
  const std::vector<double> diagonal = test::random_values(rows, 2);
  const Outflow<double> outflow{
      {packed.slice_starts.data(), packed.neighbours.data(), packed.conductances.data()},
      diagonal.data(),
      x.data()};

  std::vector<double> expected(rows);
  for (Index row = 0; row < rows; ++row) {
    expected[row] = diagonal[row] * x[row];
    for (const auto& [vertex, weight] : cotangent.neighbours[order.vertex_of_row[row]]) {
      expected[row] += weight * (x[row] - x[order.row_of_vertex[vertex]]);
    }
  }
  const auto check = [&](auto executor) {
    using Loops = OutflowLoops<decltype(executor)>;
    std::vector<double> visited(rows);
    std::vector<double> reduced(rows);
    Loops::for_each(executor, rows, outflow, Record{visited.data()});
    EXPECT_EQ(Loops::reduce(executor, rows, outflow, Record{reduced.data()}), rows);
    EXPECT_EQ(visited, reduced);
    // Seven terms below one, in another order.
    EXPECT_LE(test::max_difference(visited, expected), 4e-15);
  };
  for (const int threads : {1, 7}) {
    const CallScope scope(threads);
    check(CpuExecutor{});
    check(RowByRow{});
  }
}

}  // namespace
}  // namespace surfheat::multigrid
