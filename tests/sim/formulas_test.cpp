// What is found out about a formula before it runs, against its own values and closed forms.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "kernels/kinetics/derivatives.hpp"
#include "kernels/physics/program.hpp"
#include "mesh/shapes.hpp"
#include "sim/formulas/curves.hpp"
#include "sim/formulas/lowering.hpp"
#include "tests/sim/runs.hpp"
#include "tests/support/devices.hpp"

namespace surfheat {
namespace {

using namespace test;

/// Of x, t and T, with every operation, and defined everywhere.
std::string random_formula(std::mt19937& random, int depth) {
  static const std::vector<std::string> leaves{"x", "t", "T", "0.3", "(y - 2)", "T", "t"};
  static const std::vector<std::string> forms{"({0} + {1})",
                                              "({0} - {1})",
                                              "({0} * {1})",
                                              "({0} / (2 + {1}^2))",
                                              "(-{0} / 4)",
                                              "{0}^3",
                                              "{0}^4",
                                              "abs({0})^0.25",
                                              "(1 + abs({0}))^sin({1})",
                                              "exp(-{0}^2)",
                                              "log(2 + cos({0}))",
                                              "sqrt(abs({0}))",
                                              "tanh({0})",
                                              "erf({0})",
                                              "atan2({0}, {1} + 0.1)",
                                              "min({0}, {1})",
                                              "max({0}, {1})",
                                              "floor({0} + 0.123)",
                                              "mod({0}, 0.7)",
                                              "({0} < {1} + 0.1)",
                                              "({0} >= 0.1 && {1} <= 0.2 || !({2} > 0.4))",
                                              "({0} > 0.1 ? {1} : {2})"};
  if (depth == 0) {
    return leaves[random() % leaves.size()];
  }
  const std::string& form = forms[random() % forms.size()];
  const std::string first = random_formula(random, depth - 1);
  const std::string second = random_formula(random, static_cast<int>(random() % depth));
  return "(" + fmt::format(fmt::runtime(form), first, second, random_formula(random, 0)) + ")";
}

FormulaScan scan_of(const std::string& text, double end) {
  return {formula(text).code(), Variable::time, {0, end}, {VariableBox{}}};
}

TEST(Derivatives, AreThoseOfARandomFormulasDifferences) {
  std::mt19937 random(2);
  const Variables place{.position = {0.37, 0.81}, .time = 0.23};
  int smooth = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const Expression own = formula(random_formula(random, 3));
    std::vector<double> uniforms;
    PackedValue value;
    lower_formula(FormulaTree(own.code()), 1,
                  {[&](auto part) {
                     uniforms.push_back(interpret(part, place));
                     return count_of(uniforms) - 1;
                   },
                   [&](auto part) { return filled(1, interpret(part, place)); }},
                  value);
    const RawVector<double> columns = value.joined_columns();
    const auto at = [&](double temperature) {
      return own({place.position, {}, place.time, temperature});
    };
    constexpr double temperature = 0.59;
    constexpr double step = 1e-6;
    const double ahead = (at(temperature + step) - at(temperature)) / step;
    const double behind = (at(temperature) - at(temperature - step)) / step;
    const double slope =
        program::differentiate({value.code.data(), count_of(value.code)},
                               {uniforms.data(), columns.data(), 1}, temperature, no_index)
            .slope;
    // Not at a corner, nor where rounding drowns the differences.
    if (std::abs(ahead - behind) < 1e-3 && std::abs(at(temperature)) < 100) {
      EXPECT_NEAR(slope, (ahead + behind) / 2, 1e-6) << own.text();
      smooth += slope != 0 ? 1 : 0;
    }
  }
  EXPECT_GT(smooth, 100);
}

TEST(Enclosures, HoldEveryValueOfARandomFormula) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Expression expression = formula(random_formula(random, 3));
    const double from = 3 * uniform(random);
    const double to = from + std::pow(10, 2 * uniform(random) - 1);
    const FormulaTree tree(expression.code());
    std::vector<Enclosure> parts(tree.size());
    for (int node = 0; node < tree.size(); ++node) {
      const auto& [step, operands, first, variables] = tree[node];
      const double value = interpret(tree.code_of(node), {{0.4, 0.9, 0}, {}, from, -0.6});
      if (variables == 0 || step.opcode == Opcode::variable) {
        parts[node] = {value, variables == set_of(Variable::time) ? to : value};
      } else {
        parts[node] =
            enclose(step.opcode, {parts[operands[0]], parts[operands[1]], parts[operands[2]]});
      }
    }
    for (int sample = 0; sample <= 20; ++sample) {
      const double value =
          expression({{0.4, 0.9, 0}, {}, std::lerp(from, to, sample / 20.0), -0.6});
      // The library's functions need not be monotone in their last digit.
      const double slack = 1e-14 * (1 + std::abs(value));
      ASSERT_TRUE(value >= parts.back().low - slack && value <= parts.back().high + slack)
          << expression.text();
    }
  }
}

TEST(FormulaScans, FindEachSwitchToTheLastDigit) {
  const auto first_switch = [](const std::string& text, double from = 0) {
    return scan_of(text, 3600).last_before_switch(from, 3600);
  };
  EXPECT_EQ(first_switch("t > 100 && t < 100 + 1e-9"), 100);
  EXPECT_EQ(first_switch("mod(t, 60) < 0.5", 1), std::nextafter(60, 0));
  EXPECT_EQ(first_switch("max(0, 1 - abs(t - 7) / 0.25)"), 6.75);
  EXPECT_NEAR(first_switch("sin(t / 500) > 0.999999"), 500 * std::asin(0.999999), 1e-9);
  EXPECT_EQ(first_switch("exp(-t) + sin(t)"), 3600);
  // The branch that is not taken does not count.
  EXPECT_EQ(first_switch("t < 5 ? floor(100 * t) : 0", 5), 3600);
  // No enclosure of the first part is ever sharp.
  EXPECT_EQ(first_switch("(t - t > 0) + (t > 3000)"), 3000);
}

TEST(FormulaCourses, AreKnownBetweenSwitches) {
  const auto course = [](const std::string& text) {
    return dependence_on_time(FormulaTree(formula(text).code()));
  };
  for (const char* text : {"x * (t > 1)", "exp(floor(t))", "mod(t, 2) < 1 ? x : 3"}) {
    EXPECT_EQ(course(text), TimeDependence::constant) << text;
  }
  for (const char* text : {"x * t / 2", "min(t, 3)", "mod(t, 2) * (t < 9)", "t < 1 ? t : x"}) {
    EXPECT_EQ(course(text), TimeDependence::straight) << text;
  }
  for (const char* text : {"t * t", "1 / t", "x > t", "min(t, x)", "mod(5, t)", "sin(t)"}) {
    EXPECT_EQ(course(text), TimeDependence::curved) << text;
  }
}

TEST(Exponential, IsWithinAnUlpOfTheLibrarys) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 100'000; ++trial) {
    const double x =
        std::uniform_real_distribution<double>(-708, 709)(random) / (trial % 2 == 0 ? 1 : 500);
    ASSERT_NEAR(program::exponential(x) / std::exp(x), 1, 2.3e-16) << x;
  }
  EXPECT_EQ(program::exponential(0), 1);
  EXPECT_EQ(program::exponential(-HUGE_VAL), 0);
  EXPECT_EQ(program::exponential(710), HUGE_VAL);
  EXPECT_TRUE(std::isnan(program::exponential(NAN)));
}

TEST(Curves, OfFormulasHaveTheirIntegrals) {
  struct Case {
    const char* text;
    double (*integral)(double);
  };
  for (const auto& [text, integral] : std::vector<Case>{
           {"1 + 100 * exp(-((T - 53) / 1e-4)^2)",
            [](double x) {
              return x + 0.005 * std::sqrt(std::numbers::pi) * std::erf((x - 53) / 1e-4);
            }},
           {"T < 37 ? 100 : 1", [](double x) { return x + 99 * std::min(x, 37.0); }},
           {"1 + 9 * (T > 3 && T < 3.001)",
            [](double x) { return x + 9 * std::clamp(x, 3.0, 3.001); }},
           {"1 + 1 / (1e-6 + (T - 80)^2)",
            [](double x) { return x + 1e3 * std::atan(1e3 * (x - 80)); }},
           {"sqrt(T)", [](double x) { return std::pow(x, 1.5) / 1.5; }},
           {"2 + sin(T)", [](double x) { return 2 * x - std::cos(x); }}}) {
    const Curve curve = curve_of(formula(text).code(), StoredScale{20, 64});
    const CurveView view{curve.knots.data(), curve.pieces.data(), count_of(curve.knots)};
    for (const auto& [low, high] : {std::pair{0.0, 100.0}, {36.9, 53.00005}, {1.0, 900.0}}) {
      const double exact = (integral(high) - integral(low)) / (high - low);
      EXPECT_NEAR(view.mean(low - 20, high - 20) / exact, 1, 1e-8) << text;
    }
  }
}

class Programs : public OnEachPath {};
INSTANTIATE_ON_EACH_PATH(Programs);

// The history's watts are the sum of what the kernels find at each vertex. No part of these
// formulas becomes a mean, since none is linear in what depends on place.
TEST_P(Programs, GiveWhatTheFormulaDoes) {
  const Surface plate = in_metres(make_rectangle(1, 1, 15, 12));
  std::mt19937 random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const Expression rate =
        formula("1e-9 * min(1e300, 0 * T + " + random_formula(random, 1 + trial % 4) + ")");
    Problem problem = diffusion_of(formula("y - x / 3"), {0, 0.37});
    problem.material = Material::diffusive(1e-30);
    problem.conditions = {{"rate", ConditionType::rate, "all", rate}};
    problem.time.step = 1;
    const Outcome run =
        simulate(plate, problem, {.kernel = kernel(), .method = Method::euler}, device());
    double watts = 0;
    double size = 1e-12;
    for (std::size_t i = 0; i < plate.mesh.points.size(); ++i) {
      const double own =
          run.vertex_area[i] * rate({plate.mesh.points[i], {}, 0.37, run.frames[1][i]});
      watts += own;
      size += std::abs(own);
    }
    EXPECT_NEAR(run.column("power:rate")[1], watts, 1e-12 * size) << rate.text();
  }
}

}  // namespace
}  // namespace surfheat
