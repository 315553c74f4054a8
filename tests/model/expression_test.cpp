#include "sim/model/expression.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

using std::numbers::pi;

constexpr Variables at{{3, -2, 0.5}, {0.6, 0, -0.8}, 7, 310};

Expression parse(const std::string& text) {
  using enum Variable;
  return {text, {x, y, z, nx, ny, nz, time, temperature}};
}

struct Case {
  const char* text;
  double value;
};

void expect_values(std::initializer_list<Case> cases) {
  for (const auto& [text, value] : cases) {
    EXPECT_DOUBLE_EQ(parse(text)(at), value) << text;
  }
}

::testing::AssertionResult refuses(const std::string& text,
                                   std::initializer_list<std::string_view> parts) {
  return test::refuses([&] { parse(text); }, parts);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) {
    all += text;
  }
  return all;
}

TEST(Expression, ReadsNumbersAndEveryVariable) {
  expect_values({{"x", 3},
                 {"y", -2},
                 {"z", 0.5},
                 {"nx", 0.6},
                 {"ny", 0},
                 {"nz", -0.8},
                 {"t", 7},
                 {"T", 310},
                 {"pi", pi},
                 {".5", 0.5},
                 {"5.", 5},
                 {"1.5E+2", 150},
                 {"25e-2", 0.25},
                 {"010", 10},
                 {"\t1 +\r\n x ", 4}});
}

TEST(Expression, BindsOperatorsAsMathematicsDoes) {
  expect_values({{"-x^2", -9},
                 {"-2^2", -4},
                 {"(-x)^2", 9},
                 {"2^x^2", 512},
                 {"2^-x", 0.125},
                 {"2^-x*8", 1},
                 {"y^3", -8},
                 {"x^(y + 4)", 9},
                 {"1 + 2*x", 7},
                 {"10 - x - 2", 5},
                 {"12/x/2", 2},
                 {"12/x*2", 8},
                 {"1/2", 0.5},
                 {"x*-y", 6},
                 {"x - -y", 1},
                 {"+x", 3}});
}

TEST(Expression, ComparesAndChooses) {
  expect_values({{"x < 3", 0},
                 {"x <= 3", 1},
                 {"x > 3", 0},
                 {"x >= 3", 1},
                 {"x == 3", 1},
                 {"x != 3", 0},
                 {"x<-y+2", 1},
                 {"x > y", 1},
                 {"x > 0 || y > 0 && z > 1", 1},
                 {"x > 0 or y > 0 and z > 1", 1},
                 {"x && y", 1},
                 {"x && ny", 0},
                 {"ny || ny", 0},
                 {"not x < 4", 0},
                 {"not ny and ny", 0},
                 {"!(x > 4)*5", 5},
                 {"!!x", 1},
                 {"(x > 0) == (z > 0)", 1},
                 {"x > 0 ? 1 : 2 + 10", 1},
                 {"x < 0 ? 1 : 2 + 10", 12},
                 {"x > 0 ? 1 : y > 0 ? 2 : 3", 1},
                 {"x > 0 ? y > 0 ? 1 : 2 : 3", 2}});
}

TEST(Expression, KnowsEveryFunction) {
  const double e = std::numbers::e;
  expect_values({{"abs(y)", 2},           {"min(x, y)", -2},
                 {"max(y, x)", 3},        {"min(x, z, y, 1)", -2},
                 {"max(2,5*x)", 15},      {"sqrt(x + 6)", 3},
                 {"exp(2*z)", e},         {"log(-y)", std::numbers::ln2},
                 {"log10(T - 210)", 2},   {"sin(pi/x/2)", 0.5},
                 {"cos(pi/x)", 0.5},      {"tan(pi/x)", std::numbers::sqrt3},
                 {"asin(z)", pi / 6},     {"acos(z)", pi / 3},
                 {"atan(2*z)", pi / 4},   {"atan2(2, y)", 3 * pi / 4},
                 {"sinh(log(-y))", 0.75}, {"cosh(log(-y))", 1.25},
                 {"tanh(log(-y))", 0.6},  {"erf(z)", 0.5204998778130465},
                 {"floor(-z)", -1},       {"ceil(z)", 1}});
}

TEST(Expression, ModHasTheSignOfTheDivisor) {
  expect_values({{"mod(t, x)", 1},
                 {"mod(-t, x)", 2},
                 {"mod(t, -x)", -2},
                 {"mod(-t, -x)", -1},
                 {"mod(-6, x)", 0},
                 {"mod(6, -x)", 0},
                 {"mod(-z, 2)", 1.5}});
}

TEST(Expression, NeverHidesAnUndefinedValueThatMatters) {
  for (const char* text :
       {"min(sqrt(y), 1)", "min(1, sqrt(y))", "max(sqrt(y), 1)", "max(1, sqrt(y))", "sqrt(y) < 1",
        "1 != sqrt(y)", "!sqrt(y)", "sqrt(y) ? 1 : 2", "x && sqrt(y)", "sqrt(y) || ny", "sqrt(y)^0",
        "0*sqrt(y)", "mod(x, ny)"}) {
    EXPECT_TRUE(std::isnan(parse(text)(at))) << text;
  }
  expect_values({{"y > 0 ? sqrt(y) : 4", 4},
                 {"y < 0 ? 4 : sqrt(y)", 4},
                 {"y > 0 && sqrt(y) < 1", 0},
                 {"sqrt(y) < 1 || y < 0", 1}});
}

TEST(Expression, FoldsConstantsAndKnowsWhatItUses) {
  const Expression constant("2*pi*max(1, 2, 3)^2 + (1 < 2 ? 0 : 5)", {});
  EXPECT_TRUE(constant.is_constant());
  EXPECT_DOUBLE_EQ(constant({}), 18 * pi);

  const Expression wave = parse("sin(2*pi/5*t)");
  EXPECT_EQ(wave.code().size(), 4);
  EXPECT_FALSE(wave.is_constant());
  EXPECT_TRUE(wave.uses(Variable::time));
  EXPECT_FALSE(wave.uses(Variable::x));
  EXPECT_FALSE(parse("x").is_constant());

  EXPECT_EQ(Expression(0.1).text(), "0.1");
  EXPECT_EQ(Expression(0.1)(at), 0.1);
}

/// A fully bracketed random formula, and its value as C++ computes it.
std::pair<std::string, double> random_formula(std::mt19937& random, int depth) {
  if (depth == 0) {
    const auto whole = 1 + random() % 9;
    return random() % 3 == 0 ? std::pair{std::string("y"), at.position.y}
                             : std::pair{std::to_string(whole), static_cast<double>(whole)};
  }
  const auto [a, a_value] = random_formula(random, depth - 1);
  const auto [b, b_value] = random_formula(random, static_cast<int>(random() % depth));
  switch (random() % 5) {
    case 0:
      return {"(" + a + "-" + b + ")", a_value - b_value};
    case 1:
      return {"(" + b + "*" + a + ")", b_value * a_value};
    case 2:
      return {"(" + b + "/(1+" + a + "^2))", b_value / (1 + a_value * a_value)};
    case 3:
      return {"max(" + a + ",-" + b + ")", std::max(a_value, -b_value)};
    default:
      return {"(" + a + ">2?" + b + ":z)", a_value > 2 ? b_value : at.position.z};
  }
}

TEST(Expression, AgreesWithTheCompilerOnRandomFormulas) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const auto [text, value] = random_formula(random, 6);
    ASSERT_EQ(parse(text)(at), value) << text;
  }
}

TEST(ExpressionErrors, SayWhatToWrite) {
  EXPECT_TRUE(refuses("1 < x < 3", {"chained", "\"1 < x && x < 3\""}));
  EXPECT_TRUE(refuses("(0 <= x + y == 3)", {"\"(0 <= x + y && x + y == 3)\""}));
  EXPECT_TRUE(refuses("x = 3", {"\"x == 3\""}));
  EXPECT_TRUE(refuses("2,5*x", {"\"2.5*x\""}));
  EXPECT_TRUE(refuses("sin(2,5*x)", {"\"sin(2.5*x)\""}));
  EXPECT_TRUE(refuses("2x", {"\"2*x\""}));
  EXPECT_TRUE(refuses("2exp(x)", {"\"2*exp(x)\""}));
  EXPECT_TRUE(refuses("(x + 1)(x - 1)", {"\"(x + 1)*(x - 1)\""}));
  EXPECT_TRUE(refuses("x**2", {"\"x^2\""}));
  EXPECT_TRUE(refuses("x\u00b2", {"\"x^2\""}));
  EXPECT_TRUE(refuses("\u2212x", {"\"-x\""}));
  EXPECT_TRUE(refuses("x > 0 & y > 0", {"\"x > 0 && y > 0\""}));
  EXPECT_TRUE(refuses("!x < 3", {"\"!(x < 3)\""}));
  EXPECT_TRUE(refuses("x % 2", {"mod(a, b)"}));
  EXPECT_TRUE(refuses("sqr(x)", {"'sqr'", "'sqrt'"}));
  EXPECT_TRUE(refuses("X", {"did you mean 'x'"}));
  EXPECT_TRUE(refuses("x AND y", {"did you mean 'and'"}));
  EXPECT_TRUE(refuses("ln(x)", {"log(a)"}));
  EXPECT_TRUE(refuses("sin x", {"sin(a)"}));
  EXPECT_TRUE(refuses("sin(x, y)", {"sin(a)"}));
  EXPECT_TRUE(refuses("atan2(x)", {"atan2(a, b)"}));
  EXPECT_TRUE(refuses("mod(x, y, z)", {"mod(a, b)"}));
  EXPECT_TRUE(refuses("min(x)", {"min(a, b, ...)"}));
}

TEST(ExpressionErrors, ShowThePlace) {
  EXPECT_TRUE(refuses("1 + radius*2", {"\n    1 + radius*2\n        ^^^^^^"}));
  EXPECT_TRUE(refuses("x + sqrt(-1)", {"finite", "\n    x + sqrt(-1)\n        ^^^^^^^^"}));
  EXPECT_TRUE(refuses("(x", {"')'", "\n    (x\n      ^"}));
  EXPECT_TRUE(
      refuses(repeated("x + ", 99) + "$" + repeated(" + y", 99), {"\n    ...x + x", "y + y...\n"}));
}

TEST(ExpressionErrors, CoverMalformedText) {
  for (const char* text : {"",      " ",     "x +",  "*x",    "x)",  "()",  "x ? 1", "1 : 2",
                           "1.2.3", "1e999", "1e",   "1 000", "1/0", "nan", "inf",   "0x10",
                           "x, y",  "x and", "or x", ".",     "[x]", "2,",  "\xff"}) {
    EXPECT_TRUE(refuses(text, {})) << text;
  }
}

TEST(ExpressionErrors, NameTheVariablesThatMakeSense) {
  EXPECT_TRUE(test::refuses([] { return Expression("x + t", {Variable::x, Variable::y}); },
                            {"'t' makes no sense here", "x, y"}));
  EXPECT_TRUE(test::refuses([] { return Expression("x", {}); }, {"constant"}));
}

TEST(ExpressionLimits, TheStackIsFilledButNeverOverrun) {
  const auto nested_sum = [](int terms) {
    return repeated("x + (", terms - 1) + "x" + repeated(")", terms - 1);
  };
  EXPECT_EQ(parse(nested_sum(bytecode_stack_size))(at), 3 * bytecode_stack_size);
  EXPECT_TRUE(refuses(nested_sum(bytecode_stack_size + 1), {"nested too deeply"}));
}

TEST(ExpressionLimits, AllowLongSumsAndChainsOfChoices) {
  EXPECT_EQ(parse(repeated("x + ", 2000) + "1")(at), 6001);
  EXPECT_EQ(parse(repeated("x < 0 ? 1 : ", 150) + "y")(at), -2);
}

TEST(ExpressionLimits, RefuseHugeInputWithoutExhaustingTheCallStack) {
  EXPECT_TRUE(refuses(repeated("x+", 5000) + "1", {"10001 characters", "10000"}));
  for (const char* opening : {"(", "-", "x^", "abs(", "not "}) {
    EXPECT_TRUE(refuses(repeated(opening, 2000) + "x", {"nested more than 200"})) << opening;
  }
}

}  // namespace
}  // namespace surfheat
