#include "sim/model/expression_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/words.hpp"

namespace surfheat::expression {
namespace {

template <class Meaning>
struct Name {
  std::string_view text;
  Meaning meaning;
};

// In the order of the enumerators.
constexpr auto variables = std::to_array<Name<Variable>>({
    {"x", Variable::x},
    {"y", Variable::y},
    {"z", Variable::z},
    {"nx", Variable::nx},
    {"ny", Variable::ny},
    {"nz", Variable::nz},
    {"t", Variable::time},
    {"T", Variable::temperature},
});

constexpr auto functions = std::to_array<Name<Opcode>>({
    {"abs", Opcode::abs},     {"min", Opcode::min},     {"max", Opcode::max},
    {"sqrt", Opcode::sqrt},   {"exp", Opcode::exp},     {"log", Opcode::log},
    {"log10", Opcode::log10}, {"sin", Opcode::sin},     {"cos", Opcode::cos},
    {"tan", Opcode::tan},     {"asin", Opcode::asin},   {"acos", Opcode::acos},
    {"atan", Opcode::atan},   {"atan2", Opcode::atan2}, {"sinh", Opcode::sinh},
    {"cosh", Opcode::cosh},   {"tanh", Opcode::tanh},   {"erf", Opcode::erf},
    {"floor", Opcode::floor}, {"ceil", Opcode::ceil},   {"mod", Opcode::mod},
});

/// Names from other languages, for which the nearest spelling would be bad advice.
constexpr auto foreign_names = std::to_array<Name<std::string_view>>({
    {"e", "exp(a) for e^a"},
    {"ln", "log(a), which is the natural logarithm"},
    {"log2", "log(a)/log(2)"},
    {"pow", "a^b"},
    {"erfc", "1 - erf(a)"},
    {"arcsin", "asin(a)"},
    {"arccos", "acos(a)"},
    {"arctan", "atan(a)"},
    {"arctan2", "atan2(a, b)"},
    {"rand", "random(1), with any seed in place of 1"},
    {"sign", "(a > 0) - (a < 0)"},
    {"round", "floor(a + 0.5)"},
    {"if", "condition ? a : b"},
    {"where", "condition ? a : b"},
    {"r", "sqrt(x^2 + y^2 + z^2) for the distance from the origin"},
});

template <class Meaning, std::size_t count>
std::optional<Meaning> look_up(const std::array<Name<Meaning>, count>& names,
                               std::string_view text) {
  for (const Name<Meaning>& name : names) {
    if (name.text == text) {
      return name.meaning;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Variable> variable_named(std::string_view name) {
  return look_up(variables, name);
}

std::optional<Opcode> function_named(std::string_view name) {
  return look_up(functions, name);
}

std::string explain_misuse(std::string_view name, std::span<const Instruction> code,
                           std::span<const Variable> allowed) {
  constexpr std::array<std::string_view, 5> of_named{"a table of t", "a control", "a species",
                                                     "a map", "random numbers"};
  for (const Instruction& step : code) {
    const Variable needed = step.variable == Variable::table    ? Variable::time
                            : step.variable == Variable::random ? Variable::map
                                                                : step.variable;
    if (step.opcode == Opcode::variable && std::ranges::count(allowed, needed) == 0) {
      const auto index = static_cast<std::size_t>(step.variable);
      return fmt::format("'{}' cannot stand here: this value may not depend on {}", name,
                         index < variables.size() ? variables.at(index).text
                                                  : of_named.at(index - variables.size()));
    }
  }
  return "";
}

std::string explain_name(std::string_view name, std::span<const Variable> allowed,
                         const Scope* scope) {
  std::vector<std::string> known;
  for (const Variable variable : allowed) {
    if (variable <= Variable::temperature) {
      known.emplace_back(variables.at(static_cast<std::size_t>(variable)).text);
    }
  }
  if (scope != nullptr) {
    for (const auto& [own, meaning] : scope->names) {
      if (explain_misuse(own, meaning.code(), allowed).empty()) {
        known.push_back(own);
      }
    }
  }
  const std::string choice = known.empty()
                                 ? "this value must be a constant"
                                 : fmt::format("the variables here are {}", fmt::join(known, ", "));
  if (variable_named(name)) {
    return fmt::format("'{}' makes no sense here: {}", name, choice);
  }
  if (const auto advice = look_up(foreign_names, name)) {
    return fmt::format("unknown name '{}': write {}", name, *advice);
  }
  known.insert(known.end(), {"pi", "and", "or", "not", "random"});
  for (const Name<Opcode>& function : functions) {
    known.emplace_back(function.text);
  }
  if (const auto nearest = nearest_word(name, known)) {
    return fmt::format("unknown name '{}': did you mean '{}'?", name, *nearest);
  }
  return fmt::format("unknown name '{}': {}", name, choice);
}

}  // namespace surfheat::expression
