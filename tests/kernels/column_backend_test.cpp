#include "kernels/columns/column_backend.hpp"

#include <cmath>
#include <cstdlib>

#include "kernels/columns/column_patches.hpp"
#include "kernels/gpu_choice.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/network.hpp"

namespace surfheat {
namespace {

using test::Network;
using Values = std::vector<double>;

const std::vector<Stage> mixed_stages{
    {1, 0, 0.5, 0}, {0.9, 0, 0.6, -0.2},   {0.7, 0.3, 0.4, 0}, {1.1, -0.4, 0.3, 0.25},
    {0, 1, 1, 1},   {0.5, -0.2, 0.1, 0.3}, {0.6, 0.1, 0.2, 0}, {1, -1, 0.3, 0.1}};

/// By vertex. Every third has gaps, and no two have the same.
Columns random_columns(int count, Index size) {
  Columns columns;
  for (int column = 0; column < count; ++column) {
    Values& values = columns.emplace_back(test::random_values(size, column));
    for (Index vertex = column; column % 3 == 1 && vertex < size; vertex += 5) {
      values[vertex] = std::nan("");
    }
  }
  return columns;
}

/// On a network without the links to the gaps.
Values run_serially(Network network, const Values& start) {
  std::erase_if(network.links, [&](const Network::Link& link) {
    return std::isnan(start[link.a]) || std::isnan(start[link.b]);
  });
  Values current = start;
  Values previous(start.size());
  for (const Stage& stage : mixed_stages) {
    const Values rate = network.apply(current);
    for (std::size_t i = 0; i < start.size(); ++i) {
      previous[i] = stage.current * current[i] + stage.previous * previous[i] +
                    stage.applied * rate[i] + stage.forcing * start[i];
    }
    std::swap(current, previous);
  }
  return network.order.to_rows(current);
}

Columns run_on(ColumnBackend& backend, const Network& network, Columns columns) {
  for (Values& column : columns) {
    column = network.order.to_rows(column);
  }
  ColumnTable table(columns);
  backend.upload(table);
  backend.run_stages({mixed_stages.begin(), mixed_stages.begin() + 3});
  backend.run_stages({mixed_stages.begin() + 3, mixed_stages.end()});
  backend.download(table);
  return table.lists();
}

/// Values count as equal if both are NaN.
int count_differences(const Values& a, const Values& b, double tolerance) {
  int count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    count += std::abs(a[i] - b[i]) <= tolerance || (std::isnan(a[i]) && std::isnan(b[i])) ? 0 : 1;
  }
  return count;
}

void expect_serial_results(const Device& device) {
  // Values are of order one, and each passes through some twenty roundings.
  for (const auto& [precision, rounding] :
       {std::pair{Precision::float64, 1e-14}, std::pair{Precision::float32, 4e-6}}) {
    for (const Network& network :
         {Network(1, 0, 1), Network(33, 0, 2), Network(4099, 600, 3), Network(make_sphere(4), 4)}) {
      const auto backend = device.load_columns(network.packed, precision);
      const int most = backend->batch_columns();
      for (const int count : {1, 3, most, 2, 5, std::min(most - 1, 37)}) {
        const Columns start = random_columns(count, network.packed.rows());
        const Columns result = run_on(*backend, network, start);
        for (int column = 0; column < count; ++column) {
          EXPECT_EQ(
              count_differences(result[column], run_serially(network, start[column]), rounding), 0)
              << "column " << column << " of " << count << ", " << network.packed.rows() << " rows";
        }
      }
    }
  }
}

TEST(ColumnBackend, EqualsASerialReferenceAtEveryWidthAndAroundGaps) {
  expect_serial_results(*open_cpu());
}

TEST(ColumnPatches, OwnEachRowOnceAndHoldAllThatItsStagesRead) {
  const Network network(make_sphere(4), 1);
  const PackedOperator& packed = network.packed;
  const ColumnPatches all = build_column_patches(packed, 512, 700).value_or(ColumnPatches{});
  std::vector<int> owners(packed.rows());
  for (const ColumnPatch& patch : all.patches) {
    EXPECT_LE(patch.within[column_depth - 1], 512);
    EXPECT_LE(patch.within[column_depth], 700);
    const Index* rows = all.member_rows.data() + patch.first_member;
    for (Index place = 0, ring = 0; place < patch.within[column_depth - 1]; ++place) {
      ring += place == patch.within[ring] ? 1 : 0;
      owners[rows[place]] += ring == 0 ? 1 : 0;
      Index link = all.link_starts[patch.first_member + place];
      packed.for_each_entry(rows[place], [&](Index entry) {
        const auto [neighbour, rate] = all.links[link++];
        ASSERT_LT(neighbour, patch.within[ring + 1]);
        EXPECT_EQ(rows[neighbour], packed.neighbours[entry]);
        EXPECT_EQ(rate, packed.conductances[entry] / packed.capacity[rows[place]]);
      });
      EXPECT_EQ(link, all.link_starts[patch.first_member + place + 1]);
    }
  }
  EXPECT_EQ(owners, std::vector<int>(packed.rows(), 1));
  EXPECT_FALSE(build_column_patches(Network(4099, 600, 3).packed, 512, 700));
}

class ColumnBackendOnGpu : public test::OnGpu {};

TEST_F(ColumnBackendOnGpu, EqualsASerialReferenceAtEveryWidthAndAroundGaps) {
  expect_serial_results(gpu());
}

TEST_F(ColumnBackendOnGpu, EqualsTheCpuToTheBit) {
  const Network network(make_rectangle(1, 1, 300, 230), 5);
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    const Columns start =
        random_columns(precision == Precision::float32 ? 16 : 8, network.packed.rows());
    const Columns ours = run_on(*gpu().load_columns(network.packed, precision), network, start);
    const Columns cpus =
        run_on(*open_cpu()->load_columns(network.packed, precision), network, start);
    for (std::size_t column = 0; column < start.size(); ++column) {
      EXPECT_EQ(count_differences(ours[column], cpus[column], 0), 0) << column;
    }
  }
}

/// It puts the variable back, since other tests in this process may start CUDA.
std::string kept_of(const char* listed, int turn) {
  constexpr const char* name = "CUDA_VISIBLE_DEVICES";
  const char* before = std::getenv(name);
  const std::string saved = before != nullptr ? before : "";
  setenv(name, listed, 1);
  keep_one_gpu(turn);
  const char* after = std::getenv(name);
  std::string kept = after != nullptr ? after : "unset";
  before != nullptr ? setenv(name, saved.c_str(), 1) : unsetenv(name);
  return kept;
}

TEST(CardChoice, TakesTheListedCardsInTurn) {
  EXPECT_EQ(kept_of("2,5,7", 0), "2");
  EXPECT_EQ(kept_of("2,5,7", 2), "7");
  EXPECT_EQ(kept_of("2,5,7", 4), "5");
  EXPECT_EQ(kept_of("GPU-8932f937", 3), "GPU-8932f937");
  EXPECT_EQ(kept_of("1,-1,3", 1), "1");
  EXPECT_EQ(kept_of("", 1), "");
}

}  // namespace
}  // namespace surfheat
