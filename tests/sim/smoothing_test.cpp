#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "core/errors.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "mesh/shapes.hpp"
#include "sim/smoothing/diffusion.hpp"
#include "sim/smoothing/smoother.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"

namespace surfheat {
namespace {

using test::max_difference;
using test::random_values;
using Values = std::vector<double>;

const double nan = std::nan("");

/// A unit square's grid, with its vertices shaken so that many edges need a flip.
TriangleMesh shaken_square(int cells) {
  TriangleMesh mesh = make_rectangle(1, 1, cells, cells);
  std::mt19937 random(5);
  std::uniform_real_distribution<double> shift(-0.24 / cells, 0.24 / cells);
  for (Vec3& point : mesh.points) {
    point = point + Vec3{shift(random), shift(random), 0};
  }
  return mesh;
}

/// With the whole surface's areas, and no flip of an edge between two NaN.
CotangentOperator operator_for(const TriangleMesh& mesh, const Values& u) {
  FlipRules rules;
  for (const double value : u) {
    rules.fixed.push_back(std::isnan(value));
  }
  return {
      cotangent_operator(mesh.vertex_count(), intrinsic_delaunay(mesh, rules).triangles).neighbours,
      delaunay_operator(mesh).area};
}

/// exp(t A) u by Taylor's series over many short steps, with no edge to a NaN.
Values by_taylor_series(const CotangentOperator& cotangent, double time, Values u) {
  const auto steps = static_cast<int>(std::ranges::max(vertex_stiffness(cotangent)) * time) + 1;
  for (int step = 0; step < steps; ++step) {
    Values term = u;
    for (int order = 1; order <= 24; ++order) {
      Values next(u.size());
      for (Index i = 0; i < count_of(u); ++i) {
        for (const auto& [j, weight] : cotangent.neighbours[i]) {
          next[i] += std::isnan(u[i] + u[j]) ? 0 : weight * (term[j] - term[i]);
        }
        next[i] *= time / steps / order / cotangent.area[i];
      }
      term = next;
      std::ranges::transform(u, term, u.begin(), std::plus<>{});
    }
  }
  return u;
}

Values with_nan_as(double stand_in, Values values) {
  std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, stand_in);
  return values;
}

struct Request {
  double time = 0;
  std::vector<bool> inside;
  Precision precision = Precision::float32;
};

class Smoothing : public test::OnEachPath {
 protected:
  std::vector<Values> smooth(const TriangleMesh& mesh, const Request& settings,
                             std::vector<Values> values) const {
    std::vector<DataArray> columns(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      columns[i].values = values[i];
    }
    std::size_t reported = 0;
    Smoother smoother(mesh, {settings.inside, settings.precision}, device());
    smoother.smooth(columns, settings.time, [&](std::size_t done) {
      EXPECT_GE(done, reported);
      reported = done;
    });
    EXPECT_EQ(reported, values.size());
    std::ranges::transform(columns, values.begin(), &DataArray::values);
    return values;
  }

  Values smooth_one(const TriangleMesh& mesh, const Request& settings, const Values& values) const {
    return smooth(mesh, settings, {values})[0];
  }
};
INSTANTIATE_TEST_SUITE_P(, Smoothing,
                         ::testing::Values(test::StepPath{"Cpu"}, test::StepPath{"Gpu", true}),
                         ::testing::PrintToStringParamName());

TEST_P(Smoothing, IsTheOperatorsExponentialWithAndWithoutGaps) {
  const TriangleMesh mesh = shaken_square(12);
  const auto with_gaps_at_every = [&](Index step) {
    Values values = random_values(mesh.vertex_count(), 2);
    for (Index vertex = 0; vertex < mesh.vertex_count(); vertex += step) {
      values[vertex] = nan;
    }
    return values;
  };
  // The longest time but one is near the most that float32 takes on.
  for (const double time : {1e-12, 1e-4, 0.01, 0.2, 1.0}) {
    // Every fifth vertex makes lone gaps, and every seventh makes lines along the diagonals.
    for (const Values& start :
         {random_values(mesh.vertex_count(), 1), with_gaps_at_every(5), with_gaps_at_every(7)}) {
      const Values exact = with_nan_as(9, by_taylor_series(operator_for(mesh, start), time, start));
      const auto error_in = [&](Precision precision) {
        return max_difference(with_nan_as(9, smooth_one(mesh, {time, {}, precision}, start)),
                              exact);
      };
      EXPECT_LT(error_in(Precision::float64), 1e-10) << time;
      // The series' 1e-6, and as much again twice for rounding.
      EXPECT_LT(error_in(Precision::float32), 3e-6) << time;
    }
  }
}

TEST_P(Smoothing, OfOneFieldIsTheSameExponentialAtOneTimeAfterAnother) {
  const TriangleMesh mesh = shaken_square(12);
  const Values start = random_values(mesh.vertex_count(), 1);
  Smoother smoother(mesh, {.precision = Precision::float64}, device());
  // The third brings the stages past those for which patches are cut.
  for (const double time : {0.01, 1.0, 1.5, 1e-4}) {
    DataArray field{"", start};
    ColumnTable table(Columns{field.values});
    smoother.diffuse(table, time);
    field.values = table.lists().front();
    EXPECT_LT(
        max_difference(field.values, by_taylor_series(operator_for(mesh, start), time, start)),
        1e-10)
        << time;
  }
}

TEST_P(Smoothing, ByLinearSolvesIsTheSameExponential) {
  const TriangleMesh mesh = shaken_square(40);
  const SmoothingOperator spatial = smoothing_operator(mesh, {});
  Columns start(3, random_values(mesh.vertex_count(), 1));
  for (Index row = 0; row < mesh.vertex_count(); row += 3) {
    start[1][row] = nan;
  }
  for (const double time : {1e-4, 0.3}) {
    ColumnTable by_series = start;
    series_diffusion(spatial, Precision::float64, device())->apply(by_series, time, [] {});
    const auto solves = solved_diffusion(spatial, Precision::float64, device());
    for (std::size_t i = 0; i < start.size(); ++i) {
      ColumnTable by_solves(Columns{start[i]});
      solves->apply(by_solves, time, [] {});
      // Each may be off by 1e-10.
      EXPECT_LT(max_difference(with_nan_as(9, by_solves.lists()[0]),
                               with_nan_as(9, by_series.lists()[i])),
                2e-10)
          << time << ", column " << i;
    }
  }
}

TEST_P(Smoothing, TakesSliversInFewSolvesAndKeepsTheDecayRate) {
  // Two lines of the grid lie 1e-6 apart, so a series would have a million stages.
  TriangleMesh mesh = make_rectangle(1, 0.1, 100, 10);
  Values start;
  for (Vec3& point : mesh.points) {
    point.x = std::abs(point.x - 0.31) < 1e-9   ? 0.3 + 1e-6
              : std::abs(point.x - 0.32) < 1e-9 ? 0.3 + 2e-6
                                                : point.x;
    start.push_back(std::cos(std::numbers::pi * point.x));
  }
  const Request settings{.time = 0.1};
  Smoother smoother(mesh, {}, device());
  DataArray column{"", start};
  smoother.smooth({&column, 1}, settings.time, [](std::size_t) {});
  EXPECT_NE(smoother.method_text().find("solves"), std::string::npos);
  Values exact = start;
  for (double& value : exact) {
    value *= std::exp(-std::numbers::pi * std::numbers::pi * settings.time);
  }
  // The elements' own error is (pi h)^2 / 12, with h up to 0.03 in one place.
  EXPECT_LT(max_difference(smooth_one(mesh, settings, start), exact), 2e-4);
}

TEST_P(Smoothing, GivesEachColumnWhatItWouldGetAlone) {
  const TriangleMesh mesh = shaken_square(9);
  std::vector<Values> start;
  for (int column = 0; column < 131; ++column) {
    Values& values = start.emplace_back(random_values(mesh.vertex_count(), column));
    for (double& value : values) {
      value = std::ldexp(value + column % 5, 3 * column - 200);
    }
    values[column % values.size()] = column % 2 == 0 ? values[0] : HUGE_VAL;
  }
  const Request settings{.time = 0.01};
  const std::vector<Values> together = smooth(mesh, settings, start);
  for (std::size_t column = 0; column < start.size(); ++column) {
    EXPECT_NE(together[column], start[column]) << column;
    EXPECT_EQ(together[column], smooth_one(mesh, settings, start[column])) << column;
  }
}

TEST_P(Smoothing, KeepsHeatOnItsOwnSideOfAGapOneVertexWide) {
  constexpr int cells = 20;
  TriangleMesh mesh = shaken_square(cells);
  std::vector<bool> inside;
  std::vector<bool> is_left;
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    // Stretched along the gap, so that its own edges are the ones that ask for a flip.
    mesh.points[vertex].y *= 6;
    inside.push_back(vertex % (cells + 1) != cells / 2);
    is_left.push_back(vertex % (cells + 1) < cells / 2);
  }
  const Values area = delaunay_operator(mesh).area;
  Values start = random_values(mesh.vertex_count(), 3);
  const auto heat_on_the_left = [&](const Values& u) {
    double heat = 0;
    for (std::size_t i = 0; i < u.size(); ++i) {
      heat += is_left[i] ? area[i] * u[i] : 0;
    }
    return heat;
  };
  for (std::size_t i = 0; i < start.size(); ++i) {
    start[i] += is_left[i] ? 10 : 0;
  }
  const Values result = smooth_one(mesh, {0.5, inside, Precision::float64}, start);
  EXPECT_NEAR(heat_on_the_left(result) / heat_on_the_left(start), 1, 1e-13);
  for (std::size_t i = 0; i < start.size(); ++i) {
    EXPECT_EQ(result[i] == start[i], !inside[i]) << i;
  }
}

TEST_P(Smoothing, EndsAtTheMeanByAreaAfterAnyLongTime) {
  const TriangleMesh mesh = shaken_square(10);
  const Values area = delaunay_operator(mesh).area;
  const Values start = random_values(mesh.vertex_count(), 4);
  const double mean = std::inner_product(area.begin(), area.end(), start.begin(), 0.0) /
                      std::reduce(area.begin(), area.end());
  for (const double time : {10.0, 1e6, 1e30, HUGE_VAL}) {
    EXPECT_LT(max_difference(smooth_one(mesh, {time}, start), Values(start.size(), mean)), 1e-6)
        << time;
  }
}

TEST_P(Smoothing, KeepsConstantsZerosAndTheDigitsBesideALargeOffset) {
  const TriangleMesh mesh = shaken_square(40);
  const Request settings{.time = 1e-4};
  Values impulse(mesh.points.size());
  impulse[0] = 1;
  Values raised = impulse;
  std::ranges::for_each(raised, [](double& value) { value += 1e6; });
  const Values constant(impulse.size(), 0.1);
  const Values nothing(impulse.size(), nan);
  std::vector<Values> results = smooth(mesh, settings, {impulse, raised, constant, nothing});

  EXPECT_EQ(results[0].back(), 0);
  EXPECT_EQ(std::ranges::min(results[0]), 0);
  std::ranges::for_each(results[1], [](double& value) { value -= 1e6; });
  EXPECT_LT(max_difference(results[1], results[0]), 1e-9);
  EXPECT_EQ(results[2], constant);
  EXPECT_EQ(with_nan_as(0.1, results[3]), constant);
}

TEST_P(Smoothing, JoinsSeamsAndLeavesUnusedVertices) {
  const TriangleMesh whole = make_rectangle(1, 1, 1, 1);
  TriangleMesh split = whole;
  const Index shared = whole.triangles[1][0];
  split.points.insert(split.points.end(), {whole.points[shared], {7, 7, 7}});
  split.triangles[1][0] = 4;
  Values start{1, 2, 3, 4};
  const Request settings{0.05, {}, Precision::float64};
  Values expected = smooth_one(whole, settings, start);
  expected.insert(expected.end(), {expected[shared], 99});
  start.insert(start.end(), {start[shared] + 1, 99});
  start[shared] -= 1;
  EXPECT_LT(max_difference(smooth_one(split, settings, start), expected), 1e-9);
}

TEST_P(Smoothing, ChangesNothingWithoutTimeOrEdges) {
  const TriangleMesh mesh = make_rectangle(1, 1, 1, 1);
  const Values start{0.1, 0.2, 0.3, 0.7};
  EXPECT_EQ(smooth_one(mesh, {0}, start), start);
  EXPECT_EQ(smooth_one(mesh, {1, {false, true, false, false}}, start), start);
  EXPECT_EQ(smooth_one(mesh, {1, std::vector<bool>(4)}, start), start);
  EXPECT_THROW(smooth_one({mesh.points, {}}, {1}, start), BadInput);
}

TEST(SmoothingWidth, GivesAGaussianThatIsHalfAsHighAtHalfOfIt) {
  // The heat kernel falls as exp(-r^2 / (4 t)).
  EXPECT_DOUBLE_EQ(std::exp(-3.0 * 3.0 / (4 * time_of_fwhm(6))), 0.5);
  EXPECT_DOUBLE_EQ(std::exp(-3.0 * 3.0 / (4 * time_of_sigma(3))), std::exp(-0.5));
}

}  // namespace
}  // namespace surfheat
