#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/call_scope.hpp"
#include "mesh/packing.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/network.hpp"

namespace surfheat {
namespace {

using test::max_difference;
using test::Network;
using test::random_values;
using Values = std::vector<double>;

/// With each combination of the terms that a kernel may leave out.
const std::vector<Stage> stages{{1, 0, 0.5, 0},
                                {0.7, 0.3, 0.4, 0, 0.5},
                                {0.9, 0, 0.6, -0.2},
                                {1.1, -0.4, 0.3, 0.25, -0.3},
                                {0, 1, 1, 1, 0.1}};

class Stages : public test::OnEachPath {};
INSTANTIATE_ON_EACH_PATH(Stages);

// Values are of order one, and each passes through some twenty roundings.
constexpr double double_rounding = 1e-14;
constexpr double float_rounding = 4e-6;

TEST_P(Stages, EqualASerialReferenceAtTheEdgesOfSlicesChunksAndTextureRows) {
  for (const Index size : {1, 3, 31, 32, 33, 257, 4097, 32767, 32768, 32769, 70001}) {
    const Network network(size, 0, size);
    const Values expected = network.run_serially(stages);
    const auto in_double = device().load(network.packed, Precision::float64, kernel());
    EXPECT_LT(max_difference(network.run_on(*in_double, stages), expected), double_rounding)
        << size;
    const auto in_float = device().load(network.packed, Precision::float32, kernel());
    EXPECT_LT(max_difference(network.run_on(*in_float, stages), expected), float_rounding) << size;
  }
}

TEST_P(Stages, HaveNoCapOnValence) {
  const Network network(500, 5000, 7);
  const auto backend = device().load(network.packed, Precision::float64, kernel());
  EXPECT_LT(max_difference(network.run_on(*backend, stages), network.run_serially(stages)),
            double_rounding);
}

TEST_P(Stages, DoNotReadAFieldWhoseCoefficientIsZero) {
  const Network network(100, 0, 5);
  const auto backend = device().load(network.packed, Precision::float64, kernel());
  const Values start = random_values(100, 1);
  const Values poison(100, std::nan(""));
  Field current = network.upload(*backend, start);
  Field previous = network.upload(*backend, poison);
  backend->run_stages({{0, 0, 1, 0}}, current, previous, network.upload(*backend, poison), nullptr);
  EXPECT_LT(max_difference(backend->download(current), network.order.to_rows(network.apply(start))),
            double_rounding);
}

TEST_P(Stages, TheHostsViewHoldsWhatWasUploaded) {
  const Network network(1000, 0, 11);
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    const auto backend = device().load(network.packed, precision, kernel());
    for (const unsigned seed : {1, 2}) {
      const Values values = random_values(1000, seed);
      const Field field = network.upload(*backend, values);
      const double* view = backend->view_on_host(field);
      EXPECT_LE(max_difference(Values(view, view + 1000), network.order.to_rows(values)),
                precision == Precision::float32 ? std::numeric_limits<float>::epsilon() : 0);
    }
  }
}

TEST_P(Stages, AFieldOfManyMegabytesComesBackWhole) {
  // Beyond two of the pieces in which it crosses to a GPU.
  constexpr Index size = 2'200'003;
  const PackedOperator unlinked{.slice_starts = std::vector<Index>(size / slice_rows + 2),
                                .capacity = filled(size, 1.0),
                                .area = filled(size, 1.0)};
  const auto backend = device().load(unlinked, Precision::float64, kernel());
  const Values values = random_values(size, 1);
  Field field = backend->make_field();
  backend->upload(values, field);
  EXPECT_NEAR(backend->statistics(field).area_sum, std::reduce(values.begin(), values.end()), 1e-6);
  EXPECT_EQ(max_difference(backend->download(field), values), 0);
}

TEST_P(Stages, CombineSumsItsTermsInPlace) {
  const Network network(1000, 0, 11);
  const auto backend = device().load(network.packed, Precision::float64, kernel());
  const Values u = random_values(1000, 1);
  const Values v = random_values(1000, 2);
  Field field = network.upload(*backend, u);
  const Field other = network.upload(*backend, v);
  backend->combine({{2, field}, {-3, other}, {0.5, field}, {1, other}}, field);

  Values expected(1000);
  std::ranges::transform(u, v, expected.begin(),
                         [](double a, double b) { return 2.5 * a - 2 * b; });
  EXPECT_LT(max_difference(backend->download(field), network.order.to_rows(expected)),
            double_rounding);
}

TEST_P(Stages, KeepWhereClearsTheRowsOutsideARange) {
  const Network network(1000, 0, 11);
  const auto backend = device().load(network.packed, Precision::float64, kernel());
  const Values u = random_values(1000, 1);
  const Values by = random_values(1000, 2, -1, 1);
  Field field = network.upload(*backend, u);
  backend->keep_where({}, network.upload(*backend, by), 0.2, 0.7, field);

  Values expected(1000);
  std::ranges::transform(u, by, expected.begin(), [](double a, double b) {
    return std::abs(b) >= 0.2 && std::abs(b) < 0.7 ? a : 0;
  });
  EXPECT_EQ(backend->download(field), network.order.to_rows(expected));
}

TEST_P(Stages, StatisticsOfAFloatFieldAreSummedInDouble) {
  // More rows than a reduction has threads, and all positive, unlike the rows that pad.
  constexpr Index size = 270001;
  const Network network(size, 0, 13);
  const auto backend = device().load(network.packed, Precision::float32, kernel());
  Values u = random_values(size, 1, 1, 2);
  std::ranges::transform(u, u.begin(), [](double value) { return static_cast<float>(value); });
  const FieldStatistics found = backend->statistics(network.upload(*backend, u));

  const auto sum_by = [&](const Values& weights) {
    return std::inner_product(u.begin(), u.end(), weights.begin(), 0.0);
  };
  Values heat(size);
  std::ranges::transform(u, network.capacity, heat.begin(), std::multiplies<>{});
  EXPECT_EQ(found.min, std::ranges::min(u));
  EXPECT_EQ(found.max, std::ranges::max(u));
  EXPECT_NEAR(found.area_sum / sum_by(network.area), 1, 1e-12);
  EXPECT_NEAR(found.capacity_sum / sum_by(network.capacity), 1, 1e-12);
  EXPECT_NEAR(found.capacity_squares / sum_by(heat), 1, 1e-12);
}

TEST(CpuStages, AreTheSameOnAnyNumberOfThreads) {
  const Network network(50000, 100, 17);
  const auto run_with = [&](int threads) {
    const CallScope scope(threads);
    const auto backend = open_cpu()->load(network.packed, Precision::float32, {});
    Values values = network.run_on(*backend, stages);
    values.push_back(backend->statistics(network.upload(*backend, network.area)).capacity_sum);
    return values;
  };
  const Values serial = run_with(1);
  EXPECT_EQ(max_difference(run_with(2), serial), 0);
  EXPECT_EQ(max_difference(run_with(7), serial), 0);
}

using GpuStages = test::OnGpu;

TEST_F(GpuStages, AreTheSameThroughTexturesAndPlainLoads) {
  const Network network(70001, 100, 19);
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    const auto texture = gpu().load(network.packed, precision, StepKernel::texture);
    const auto plain = gpu().load(network.packed, precision, StepKernel::plain);
    const auto chosen = gpu().load(network.packed, precision, StepKernel::automatic);
    EXPECT_EQ(texture->kernel_name(), "texture");
    EXPECT_EQ(plain->kernel_name(), "plain");
    const Values expected = network.run_on(*plain, stages);
    EXPECT_EQ(max_difference(network.run_on(*texture, stages), expected), 0);
    EXPECT_EQ(max_difference(network.run_on(*chosen, stages), expected), 0);
  }
}

TEST(Packing, PutsNeighboursNearInMemoryAndPadsLittle) {
  const TriangleMesh sphere = make_sphere(5);
  const CotangentOperator cotangent = cotangent_operator(sphere);
  const RowOrder order = group_by_valence(octree_order(sphere), cotangent.neighbours);
  const PackedOperator packed = pack(cotangent.neighbours, cotangent.area, cotangent.area, order);
  EXPECT_LT(packed.neighbours.size(), cotangent.neighbours.item_count() * 101 / 100);

  // A compact patch of 256 vertices has about 16 along a side, so about one edge in eight leaves
  // it. In the sphere's own order, nearly all would.
  std::size_t near = 0;
  for (Index vertex = 0; vertex < sphere.vertex_count(); ++vertex) {
    near += std::ranges::count_if(cotangent.neighbours[vertex], [&](const Neighbour& other) {
      return std::abs(order.row_of_vertex[other.vertex] - order.row_of_vertex[vertex]) < 256;
    });
  }
  EXPECT_GT(near, cotangent.neighbours.item_count() * 7 / 8);
}

}  // namespace
}  // namespace surfheat
