#include "kernels/multigrid/coarsening.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <utility>

#include "core/call_scope.hpp"
#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/multigrid/parts.hpp"
#include "mesh/packing.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"

namespace surfheat::multigrid {
namespace {

using Matrix = std::map<std::pair<Index, Index>, double>;

/// A grid of triangles that spans several blocks of rows, with gaps, fixed rows, a hub, and
/// conductances of every size and of both signs.
class Coarsening : public ::testing::Test {
 protected:
  static constexpr Index side = 160;
  static constexpr Index rows = side * side;

  Coarsening() {
    std::mt19937 random(7);
    for (double& inverse : inverse_capacity) {
      inverse = random() % 20 == 0 ? 0 : 1;
    }
    Matrix all;
    for (Index row = 0; row < rows; ++row) {
      for (const Index other : {row + 1, row + side, row + side + 1}) {
        // The last rows are so sparsely linked that they fall into many parts.
        if (other < rows && (row < rows * 3 / 4 || random() % 3 == 0)) {
          const double size = std::pow(10.0, static_cast<double>(random() % 3000) / 1000);
          all[{row, other}] = all[{other, row}] = random() % 10 == 0 ? -0.01 * size : size;
        }
      }
    }
    for (Index row = 2 * side; row < rows / 2; row += 29) {
      all[{3, row}] = all[{row, 3}] = 1;
    }
    inverse_capacity[3] = 1;
    load(all);
    std::ranges::copy_if(all, std::inserter(free_links, free_links.end()), [&](const auto& link) {
      return inverse_capacity[link.first.first] != 0 && inverse_capacity[link.first.second] != 0;
    });
  }

  void load(const Matrix& links) {
    const Buckets<Neighbour> neighbours(rows, [&](const auto& put) {
      for (const auto& [place, conductance] : links) {
        put(place.first, Neighbour{place.second, conductance});
      }
    });
    std::vector<Index> order(rows);
    std::iota(order.begin(), order.end(), 0);
    const std::vector<double> ones(rows, 1);
    const PackedOperator packed = pack(neighbours, ones, ones, RowOrder(order));
    graph = multigrid::free_links(
        CpuExecutor(), rows, count_of(packed.neighbours),
        SlicedView<double>{packed.slice_starts.data(), packed.neighbours.data(),
                           packed.conductances.data()},
        inverse_capacity.data());
  }

  RawVector<double> inverse_capacity = RawVector<double>(rows);
  Matrix free_links;
  Graph graph;
};

Matrix links_of(const Graph& graph) {
  Matrix links;
  for (Index row = 0; row < graph.rows; ++row) {
    for (const auto [column, value] : graph.on({})[row]) {
      if (value != 0) {
        links[{row, column}] += value;
      }
    }
  }
  return links;
}

Matrix prolongator_of(const Transfer& transfer) {
  Matrix matrix;
  for (Index row = 0; row < count_of(transfer.prolongator); ++row) {
    for (const auto& [parent, weight] : transfer.prolongator[row].shares) {
      if (weight != 0) {
        matrix[{row, parent}] += weight;
      }
    }
  }
  return matrix;
}

std::vector<CoarseOperator> levels_of(const Graph& finest, Processor processor = {}) {
  std::vector<CoarseOperator> levels;
  while (auto next = coarsen(processor, levels.empty() ? finest : levels.back().graph)) {
    levels.push_back(std::move(*next));
  }
  return levels;
}

std::vector<Matrix> matrices_of(const std::vector<CoarseOperator>& levels) {
  std::vector<Matrix> matrices;
  for (const auto& [transfer, coarse] : levels) {
    matrices.push_back(prolongator_of(transfer));
    matrices.push_back(links_of(coarse));
  }
  return matrices;
}

/// Off the diagonal, -P' K P is the sum of -conductance * d d' over the links, where d is the
/// difference of the two rows of P.
Matrix galerkin_by_links(const Matrix& links, const Transfer& transfer) {
  Matrix coarse;
  for (const auto& [place, conductance] : links) {
    if (place.first > place.second) {
      continue;
    }
    std::map<Index, double> difference;
    for (int k = 0; k < max_parents; ++k) {
      const TransferEntry from = transfer.prolongator[place.first].shares[k];
      const TransferEntry to = transfer.prolongator[place.second].shares[k];
      difference[from.row] += from.weight;
      difference[to.row] -= to.weight;
    }
    for (const auto& [a, left] : difference) {
      for (const auto& [b, right] : difference) {
        coarse[{a, b}] -= a == b ? 0 : conductance * left * right;
      }
    }
  }
  return coarse;
}

TEST_F(Coarsening, EachRowThatConductsSharesAnAggregateAndFollowsItsParentsFully) {
  ASSERT_EQ(links_of(graph), free_links);
  std::vector<bool> conducts(rows);
  for (const auto& [place, conductance] : free_links) {
    conducts[place.first] = conducts[place.first] || conductance > 0;
  }
  const Aggregates aggregates = aggregate(Processor{}, graph);
  const Transfer transfer = make_transfer(Processor{}, graph, aggregates);
  std::vector<double> sums(rows);
  for (const auto& [place, weight] : prolongator_of(transfer)) {
    ASSERT_GT(weight, 0);
    sums[place.first] += weight;
  }
  std::vector<int> sizes(aggregates.count);
  for (Index row = 0; row < rows; ++row) {
    ASSERT_EQ(aggregates.of_row[row] != no_index, conducts[row]) << row;
    ASSERT_EQ(sums[row], conducts[row] ? 1 : 0) << row;
    if (conducts[row]) {
      ++sizes[aggregates.of_row[row]];
    }
  }
  EXPECT_GE(std::ranges::min(sizes), 2);
}

TEST_F(Coarsening, EachLevelIsTheGalerkinProductOfTheLast) {
  const std::vector<CoarseOperator> levels = levels_of(graph);
  ASSERT_GE(levels.size(), 3U);
  Matrix fine = free_links;
  for (const auto& [transfer, coarse] : levels) {
    Matrix transposed;
    for (Index row = 0; row < coarse.rows; ++row) {
      for (const auto& [child, weight] : transfer.restrictor[row]) {
        transposed[{child, row}] += weight;
      }
    }
    EXPECT_EQ(transposed, prolongator_of(transfer));

    Matrix error = galerkin_by_links(fine, transfer);
    fine = links_of(coarse);
    for (const auto& [place, conductance] : fine) {
      error[place] -= conductance;
    }
    for (const auto& [place, difference] : error) {
      // Some hundred roundings of terms up to 1,000.
      ASSERT_LE(std::abs(difference), 1e-10) << place.first << ", " << place.second;
    }
  }
}

TEST_F(Coarsening, LevelsAreTheSameOnAnyThreadCount) {
  const auto matrices_on = [&](int threads) {
    const CallScope scope(threads);
    return matrices_of(levels_of(graph));
  };
  EXPECT_EQ(matrices_on(1), matrices_on(7));
}

class CoarseningOnGpu : public Coarsening {
 protected:
  void SetUp() override { test::open_gpu_or_skip(gpu); }

  std::unique_ptr<Device> gpu;
};

TEST_F(CoarseningOnGpu, GivesTheLevelsOfTheCpu) {
  EXPECT_TRUE(matrices_of(levels_of(graph, gpu->processor())) == matrices_of(levels_of(graph)));
}

TEST_F(Coarsening, PartsAreThoseThatAFloodFinds) {
  RawVector<Index> part_of = filled(rows, no_index);
  RawVector<Index> members;
  Index count = 0;
  for (Index seed = 0; seed < rows; ++seed) {
    if (inverse_capacity[seed] == 0 || part_of[seed] != no_index) {
      continue;
    }
    std::vector<Index> reached{seed};
    part_of[seed] = count++;
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const Entry link : graph.on({})[reached[i]]) {
        if (std::exchange(part_of[link.column], part_of[seed]) == no_index) {
          reached.push_back(link.column);
        }
      }
    }
    std::ranges::sort(reached);
    members.insert(members.end(), reached.begin(), reached.end());
  }
  ASSERT_GT(count, 100);

  for (const int threads : {1, 7}) {
    const CallScope scope(threads);
    const Parts parts = plan_parts(Processor{}, find_lowest_rows(Processor{}, graph),
                                   tabulate(rows, [&](Index row) {
                                     return static_cast<std::uint8_t>(inverse_capacity[row]);
                                   }));
    EXPECT_EQ(parts.of_row.host(), part_of);
    EXPECT_EQ(parts.members.items().host(), members);
    EXPECT_EQ(count_of(parts.plan.back()), count + 1);
  }
}

}  // namespace
}  // namespace surfheat::multigrid
