#pragma once

#include <cstdint>

#include "core/vec3.hpp"
#include "kernels/bytecode.hpp"

namespace surfheat {

struct Table;

/// Those after `temperature` are of one kind with an earlier one, as `kind_of` says.
enum class Variable : std::uint8_t {
  x,
  y,
  z,
  nx,
  ny,
  nz,
  time,
  temperature,
  /// The instruction's table, at the time.
  table,
  /// These three go by the instruction's index.
  control,
  species,
  map,
  /// Its seed is the instruction's constant.
  random
};

/// Time for what is the same everywhere, temperature for what is solved for, and map for what is
/// known only point by point.
constexpr Variable kind_of(Variable variable) {
  switch (variable) {
    case Variable::table:
    case Variable::control:
      return Variable::time;
    case Variable::species:
      return Variable::temperature;
    case Variable::random:
      return Variable::map;
    default:
      return variable;
  }
}

/// What an expression is evaluated at.
struct Variables {
  Vec3 position;
  Vec3 normal;
  double time = 0;
  double temperature = 0;
  /// A bit for each control that is on.
  std::uint32_t controls = 0;
  /// By index. Without them, a species has its instruction's constant. A map is undefined.
  const double* species = nullptr;
};

/// One step of a stack machine.
struct Instruction {
  Opcode opcode = Opcode::constant;
  Variable variable = Variable::x;
  double constant = 0;
  int index = 0;
  /// The Expression that the instruction came from keeps it alive.
  const Table* table = nullptr;

  bool reads(Variable which) const { return opcode == Opcode::variable && variable == which; }
  bool operator==(const Instruction& other) const = default;
};

namespace bytecode {

/// For a variable up to `temperature`.
inline double load(Variable variable, const Variables& at) {
  const int index = static_cast<int>(variable);
  if (variable < Variable::nx) {
    return at.position[index];
  }
  if (variable < Variable::time) {
    return at.normal[index - static_cast<int>(Variable::nx)];
  }
  return variable == Variable::time ? at.time : at.temperature;
}

/// For any other.
double load_named(const Instruction& step, const Variables& at);

/// For an instruction without operands.
inline double load(const Instruction& step, const Variables& at) {
  if (step.opcode == Opcode::constant) {
    return step.constant;
  }
  return step.variable <= Variable::temperature ? load(step.variable, at) : load_named(step, at);
}

}  // namespace bytecode

/// Runs `length` instructions, and returns the value that they leave. Nothing is checked here: the
/// code must come from an Expression, which has made sure that it fits the stack.
double interpret(const Instruction* code, int length, const Variables& variables);

}  // namespace surfheat
