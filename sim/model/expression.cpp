#include "sim/model/expression.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/model/expression_names.hpp"
#include "sim/model/expression_parser.hpp"
#include "sim/model/expression_source.hpp"
#include "sim/model/table.hpp"

namespace surfheat {

Expression::Expression(double value)
    : text_(fmt::format("{}", value)), code_{{.constant = value}} {}

Expression::Expression(const std::string& text, const std::vector<Variable>& allowed,
                       const Scope* scope)
    : text_(text), code_(expression::compile(text, allowed, scope)) {
  for (const std::string& name :
       scope != nullptr ? names_in(text, true) : std::vector<std::string>()) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) {
      std::ranges::copy(found->second.tables_, std::back_inserter(tables_));
    }
  }
}

Expression::Expression(Table table) : tables_{std::make_shared<const Table>(std::move(table))} {
  code_ = {{.opcode = Opcode::variable, .variable = Variable::table, .table = tables_[0].get()}};
}

double Expression::operator()(const Variables& variables) const {
  return interpret(code_.data(), static_cast<int>(code_.size()), variables);
}

bool Expression::uses(Variable variable) const {
  return std::ranges::any_of(code_, [&](const Instruction& step) {
    return step.reads(variable) ||
           (step.opcode == Opcode::variable && kind_of(step.variable) == variable);
  });
}

bool Expression::reads(Variable variable) const {
  return std::ranges::any_of(code_, [&](const Instruction& step) { return step.reads(variable); });
}

Expression Expression::with_code(std::vector<Instruction> code) const {
  Expression other = *this;
  other.code_ = std::move(code);
  return other;
}

bool Expression::is_constant() const {
  return code_.size() == 1 && code_.front().opcode == Opcode::constant;
}

std::vector<Variable> every_variable() {
  using enum Variable;
  return {x, y, z, nx, ny, nz, time, temperature, control, species, map};
}

std::vector<std::string> names_in(const std::string& text, bool allows_brackets) {
  const expression::Source source(text, allows_brackets);
  std::vector<std::string> names;
  for (const expression::Token& token : source.tokens()) {
    if (token.kind == expression::Token::Kind::name) {
      names.emplace_back(token.text);
    }
  }
  return names;
}

std::string fault_of_name(const std::string& name) {
  if (!expression::is_name(name)) {
    return "a name in formulas has only the letters a to z, digits and _, and starts with no digit";
  }
  const bool is_taken = expression::variable_named(name) || name == "pi" || name == "and" ||
                        name == "or" || name == "not";
  return is_taken ? fmt::format("'{}' has a meaning in formulas already; choose another name", name)
                  : "";
}

}  // namespace surfheat
