#pragma once

#include "kernels/physics/program.hpp"

/// A program's derivative in one of its inputs, by dual numbers.
namespace surfheat::program {

struct Dual {
  double value = 0;
  double slope = 0;
};

/// Of `bytecode::apply(opcode, a)`, which is `result`.
SURFHEAT_HOST_DEVICE inline double slope_of(Opcode opcode, double a, double result) {
  // clang-format off
  switch (opcode) {
    case Opcode::negate: return -1;
    case Opcode::square: return 2 * a;
    case Opcode::abs:    return a < 0 ? -1 : 1;
    case Opcode::sqrt:   return 0.5 / result;
    case Opcode::exp:    return result;
    case Opcode::log:    return 1 / a;
    case Opcode::log10:  return 0.4342944819032518 / a;  // log10(e)
    case Opcode::sin:    return apply_rare(Opcode::cos, a, 0);
    case Opcode::cos:    return -apply_rare(Opcode::sin, a, 0);
    case Opcode::tan:    return 1 + result * result;
    case Opcode::asin:   return 1 / std::sqrt(1 - a * a);
    case Opcode::acos:   return -1 / std::sqrt(1 - a * a);
    case Opcode::atan:   return 1 / (1 + a * a);
    case Opcode::sinh:   return apply_rare(Opcode::cosh, a, 0);
    case Opcode::cosh:   return apply_rare(Opcode::sinh, a, 0);
    case Opcode::tanh:   return 1 - result * result;
    case Opcode::erf:    return 1.1283791670955126 * exponential(-a * a);  // 2 / sqrt(pi)
    default:             return 0;
  }
  // clang-format on
}

/// What does not change adds nothing, even where the slope in it is undefined.
SURFHEAT_HOST_DEVICE inline double chain(double slope, const Dual& operand) {
  return operand.slope != 0 ? slope * operand.slope : 0;
}

SURFHEAT_HOST_DEVICE inline Dual apply(Opcode opcode, const Dual& a, const Dual& b) {
  const double result = apply_rare(opcode, a.value, b.value);
  switch (opcode) {
    case Opcode::add:
      return {result, a.slope + b.slope};
    case Opcode::subtract:
      return {result, a.slope - b.slope};
    case Opcode::multiply:
      return {result, chain(b.value, a) + chain(a.value, b)};
    case Opcode::divide:
      return {result, chain(1 / b.value, a) - chain(result / b.value, b)};
    case Opcode::power:
      return {result, chain(b.value * apply_rare(opcode, a.value, b.value - 1), a) +
                          chain(result * apply_rare(Opcode::log, a.value, 0), b)};
    case Opcode::min:
    case Opcode::max:
      return {result, result == a.value ? a.slope : b.slope};
    case Opcode::atan2:
      return {result,
              (b.value * a.slope - a.value * b.slope) / (a.value * a.value + b.value * b.value)};
    case Opcode::mod:
      return {result, a.slope - chain(std::floor(a.value / b.value), b)};
    default:
      return {result, opcode < Opcode::add ? chain(slope_of(opcode, a.value, result), a) : 0};
  }
}

/// A step's operand, unless that is the stack or the curve.
SURFHEAT_HOST_DEVICE inline Dual operand_of(const Operation& step, const ProgramInputs& inputs,
                                            double temperature, Index by) {
  switch (step.operand) {
    case Operand::uniform:
      return {inputs.uniforms[step.index], 0};
    case Operand::column:
      return {inputs.columns[step.index * inputs.column_size], 0};
    case Operand::temperature:
      return {temperature, by == no_index ? 1.0 : 0.0};
    case Operand::field:
    case Operand::held:
      return {*inputs.fields.of(step), by == step.index ? 1.0 : 0.0};
    default:
      return {step.number, 0};
  }
}

/// As `evaluate`. The slope is in the field `by`, or in the temperature if that is `no_index`.
SURFHEAT_OUT_OF_LINE SURFHEAT_HOST_DEVICE inline Dual differentiate(const ValueView& value,
                                                                    const ProgramInputs& inputs,
                                                                    double temperature, Index by) {
  double values[bytecode_stack_size + 1];
  double slopes[bytecode_stack_size + 1];
  values[0] = slopes[0] = 0;
  int depth = 0;
  const auto pop = [&] {
    --depth;
    return Dual{values[depth], slopes[depth]};
  };
  Dual top;
  for (int i = 0; i < value.length; ++i) {
    const Operation step = value.code[i];
    if (step.operand == Operand::curve) {
      const CurvePiece& piece = value.curve.pieces[value.curve.find(top.value)];
      top = {piece.value(top.value), chain(piece.slope(top.value), top)};
      continue;
    }
    const Dual other =
        step.operand == Operand::stack ? pop() : operand_of(step, inputs, temperature, by);
    if (step.opcode == Opcode::variable) {
      values[depth] = top.value;
      slopes[depth++] = top.slope;
      top = other;
    } else if (step.opcode == Opcode::select) {
      const Dual if_false = pop();
      top = other.value != 0 ? top : if_false;
    } else {
      top = step.is_reversed ? apply(step.opcode, other, top) : apply(step.opcode, top, other);
    }
  }
  return top;
}

}  // namespace surfheat::program
