#include "sim/model/expression.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/model/expression_parser.hpp"

namespace surfheat {

Expression::Expression(double value)
    : text_(fmt::format("{}", value)), code_{{.constant = value}} {}

Expression::Expression(const std::string& text, std::initializer_list<Variable> allowed)
    : text_(text), code_(expression::compile(text, allowed)) {}

double Expression::operator()(const Variables& variables) const {
  return interpret(code_.data(), static_cast<int>(code_.size()), variables);
}

bool Expression::uses(Variable variable) const {
  return std::ranges::any_of(code_, [&](const Instruction& step) {
    return step.opcode == Opcode::variable && step.variable == variable;
  });
}

bool Expression::is_constant() const {
  return code_.size() == 1 && code_.front().opcode == Opcode::constant;
}

}  // namespace surfheat
