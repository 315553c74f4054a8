#pragma once

// The stack machine of formulas, in a form that a GPU can run too.

#include <array>
#include <bit>

#include "core/hashing.hpp"
#include "sim/model/instruction.hpp"

namespace surfheat {

/// Each number is stirred in by the finaliser of Steele, Lea and Flood's SplitMix64.
SURFHEAT_HOST_DEVICE inline double random_at(const Vec3& place, double seed) {
  std::uint64_t bits = 0;
  for (const double number : std::array{seed, place.x, place.y, place.z}) {
    // -0 becomes 0.
    bits = stirred(bits + 0x9e3779b97f4a7c15U + std::bit_cast<std::uint64_t>(number + 0.0));
  }
  return 0x1p-53 * static_cast<double>(bits >> 11U);
}

/// As `interpret`, with `load(instruction)` for those that have no operands.
template <class Load>
SURFHEAT_HOST_DEVICE double interpret_with(const Instruction* code, int length, const Load& load) {
  // The top of the stack stays in a register.
  double top = 0;
  // A formula may be scaled and shifted after its check.
  std::array<double, bytecode_stack_size + 2> below;  // NOLINT(*-member-init): written, then read.
  int depth = 0;
  for (int i = 0; i < length; ++i) {
    const Instruction& step = code[i];
    switch (operand_count(step.opcode)) {
      case 0:
        below[depth++] = top;
        top = load(step);
        break;
      case 1:
        top = bytecode::apply(step.opcode, top);
        break;
      case 2:
        top = bytecode::apply(step.opcode, below[--depth], top);
        break;
      default:
        depth -= 2;
        top = bytecode::select(below[depth], below[depth + 1], top);
    }
  }
  return top;
}

}  // namespace surfheat
