#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "kernels/bytecode.hpp"

namespace surfheat {

/// A formula of position, normal, time and temperature, compiled to bytecode that both the CPU and
/// the GPU interpret.
class Expression {
 public:
  /// A constant.
  explicit Expression(double value = 0);

  /// Throws BadInput, saying what to write instead, if `text` is malformed or uses a variable
  /// that is not `allowed`.
  Expression(const std::string& text, std::initializer_list<Variable> allowed);

  /// For a part of another's code. It has no text.
  explicit Expression(std::vector<Instruction> code) : code_(std::move(code)) {}

  double operator()(const Variables& variables) const;

  bool uses(Variable variable) const;
  bool is_constant() const;
  const std::string& text() const { return text_; }
  const std::vector<Instruction>& code() const { return code_; }

 private:
  std::string text_;
  std::vector<Instruction> code_;
};

}  // namespace surfheat
