#pragma once

#include <span>

#include "core/index.hpp"
#include "sim/formulas/tree.hpp"

/// Formulas made of others.
namespace surfheat::build {

using Code = std::span<const Instruction>;

inline Bytecode number(double value) {
  return {{.constant = value}};
}

inline Bytecode variable(Variable which) {
  return {{Opcode::variable, which}};
}

inline Bytecode apply(Opcode opcode, std::initializer_list<Code> operands) {
  Bytecode code;
  for (const Code operand : operands) {
    code.insert(code.end(), operand.begin(), operand.end());
  }
  code.push_back({opcode});
  return code;
}

inline Bytecode choice(Code condition, Code if_true, Code if_false) {
  return apply(Opcode::select, {if_false, condition, if_true});
}

/// 1 where `code` is true, and 0 where it is false.
inline Bytecode truth(Code code) {
  const Opcode last = code.back().opcode;
  return last == Opcode::logical_not || (last >= Opcode::less && last <= Opcode::logical_or)
             ? Bytecode(code.begin(), code.end())
             : apply(Opcode::not_equal, {code, number(0)});
}

/// A variable that stands for something else that depends on the same: list `index` of numbers by
/// site, for x, or `TimeLevel::uniforms[index]`, for t. Only `lower_formula` can take it.
inline Bytecode stand_in(Variable like, Index index) {
  return {{Opcode::variable, like, static_cast<double>(index + 1)}};
}

/// The index of a stand-in, or `no_index` for any other instruction.
inline Index stands_for(const Instruction& step) {
  return step.reads(Variable::x) || step.reads(Variable::time)
             ? static_cast<Index>(step.constant) - 1
             : no_index;
}

/// The value's curve, at `argument`. Only `lower_formula` can take it.
inline Bytecode curve_at(Code argument) {
  Bytecode code = apply(Opcode::negate, {argument});
  code.back().constant = 1;
  return code;
}

inline bool is_curve(const Instruction& step) {
  return step.opcode == Opcode::negate && step.constant != 0;
}

}  // namespace surfheat::build
