#include "kernels/field_comparison.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/call_scope.hpp"
#include "core/parallel.hpp"
#include "tests/support/devices.hpp"

namespace surfheat {
namespace {

using Values = std::vector<double>;

struct Case {
  VertexMatching matching;
  Values a;
  Values b;
  int components = 1;
};

/// It spans many chunks and blocks, and has NaNs on both sides and vertices without area.
Case random_case(bool same_mesh, int components) {
  constexpr Index count = 70001;
  const Index count_b = same_mesh ? count : 5003;
  std::mt19937 random(7);
  std::uniform_real_distribution<double> share(0, 1);
  std::uniform_int_distribution<Index> vertex(0, count_b - 1);
  const auto field = [&](Index size) {
    Values values;
    for (Index i = 0; i < size; ++i) {
      const bool is_missing = share(random) < 0.1;
      std::generate_n(std::back_inserter(values), components,
                      [&] { return is_missing ? NAN : share(random); });
    }
    return values;
  };
  Case made{{}, field(count), field(count_b), components};
  for (Index i = 0; i < count; ++i) {
    made.matching.areas.push_back(i % 11 == 0 ? 0 : share(random));
    if (!same_mesh) {
      const Vec3 weights{share(random), share(random), share(random)};
      made.matching.partners.push_back({{vertex(random), vertex(random), vertex(random)},
                                        weights / (weights.x + weights.y + weights.z)});
    }
  }
  return made;
}

double plain_b(const Case& given, Index vertex, int component) {
  const auto at = [&](Index other) { return given.b[other * given.components + component]; };
  if (given.matching.partners.empty()) {
    return at(vertex);
  }
  const auto& [vertices, weights] = given.matching.partners[vertex];
  return weights.x * at(vertices[0]) + weights.y * at(vertices[1]) + weights.z * at(vertices[2]);
}

DifferenceSums plain_sums(const Case& given, Values& difference) {
  DifferenceSums sums;
  difference.assign(given.a.size(), NAN);
  for (Index vertex = 0; vertex < count_of(given.matching.areas); ++vertex) {
    const double area = given.matching.areas[vertex];
    const Index first = vertex * given.components;
    const int missing = std::isnan(given.a[first]) + std::isnan(plain_b(given, vertex, 0));
    sums.one_sided += area > 0 && missing == 1 ? 1 : 0;
    if (area == 0 || missing > 0) {
      continue;
    }
    double length = 0;
    for (int component = 0; component < given.components; ++component) {
      difference[first + component] =
          given.a[first + component] - plain_b(given, vertex, component);
      length = std::hypot(length, difference[first + component]);
    }
    sums.area += area;
    sums.sum += area * (given.components == 1 ? difference[first] : length);
    sums.squares += area * length * length;
    if (length > sums.max) {
      sums.max = length;
      sums.max_vertex = vertex;
    }
  }
  return sums;
}

void expect_plain_answer(const Device& device, const Case& given) {
  Values expected_difference;
  const DifferenceSums expected = plain_sums(given, expected_difference);
  Values difference;
  const DifferenceSums sums =
      device.load(given.matching)->compare(given.a, given.b, given.components, &difference);
  // Only the order of the sums differs. Their terms are about 1.
  const double rounding = 1e-12 * expected.area;
  EXPECT_NEAR(sums.area, expected.area, rounding);
  EXPECT_NEAR(sums.sum, expected.sum, rounding);
  EXPECT_NEAR(sums.squares, expected.squares, rounding);
  EXPECT_NEAR(sums.max, expected.max, 1e-14);
  EXPECT_EQ(sums.max_vertex, expected.max_vertex);
  EXPECT_EQ(sums.one_sided, expected.one_sided);
  EXPECT_TRUE(std::ranges::equal(difference, expected_difference, [](double p, double q) {
    return std::isnan(q) ? std::isnan(p) : std::abs(p - q) < 1e-14;
  }));
}

void expect_plain_answers(const Device& device) {
  for (const bool same_mesh : {true, false}) {
    for (const int components : {1, 3}) {
      expect_plain_answer(device, random_case(same_mesh, components));
    }
  }
}

void expect_first_of_equal_maxima(const Device& device) {
  const VertexMatching matching{Values(20000, 1)};
  Values a(20000, 0);
  a[5000] = -2;
  a[19000] = 2;
  const DifferenceSums sums = device.load(matching)->compare(a, Values(20000, 0), 1, nullptr);
  EXPECT_EQ(sums.max, 2);
  EXPECT_EQ(sums.max_vertex, 5000);
}

TEST(FieldComparison, EqualsAPlainLoop) {
  expect_plain_answers(*open_cpu());
  expect_first_of_equal_maxima(*open_cpu());
}

TEST(FieldComparison, IsTheSameOnAnyNumberOfThreads) {
  const Case given = random_case(false, 1);
  const auto squares_on = [&](int threads) {
    const CallScope scope(threads);
    return open_cpu()->load(given.matching)->compare(given.a, given.b, 1, nullptr).squares;
  };
  EXPECT_EQ(squares_on(1), squares_on(7));
}

TEST(VertexBlend, IgnoresVerticesWithoutWeight) {
  const Values field{NAN, 3, 5};
  EXPECT_EQ((VertexBlend{{0, 1, 2}, {0, 0.5, 0.5}}.of(field.data(), 1, 0)), 4);
  EXPECT_TRUE(std::isnan(VertexBlend{{0, 1, 2}, {0.1, 0.4, 0.5}}.of(field.data(), 1, 0)));
}

using FieldComparisonOnGpu = test::OnGpu;

TEST_F(FieldComparisonOnGpu, EqualsAPlainLoop) {
  expect_plain_answers(gpu());
  expect_first_of_equal_maxima(gpu());
}

}  // namespace
}  // namespace surfheat
