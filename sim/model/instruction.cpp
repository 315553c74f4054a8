#include "sim/model/instruction.hpp"

#include <array>
#include <bit>

#include "sim/model/table.hpp"

namespace surfheat {
namespace {

/// Each number is stirred in by the finaliser of Steele, Lea and Flood's SplitMix64.
double random_at(const Vec3& place, double seed) {
  std::uint64_t bits = 0;
  for (const double number : {seed, place.x, place.y, place.z}) {
    bits += 0x9e3779b97f4a7c15U + std::bit_cast<std::uint64_t>(number + 0.0);  // -0 becomes 0.
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    bits ^= bits >> 31U;
  }
  return 0x1p-53 * static_cast<double>(bits >> 11U);
}

}  // namespace

double bytecode::load_named(const Instruction& step, const Variables& at) {
  switch (step.variable) {
    case Variable::table:
      return step.table->at(at.time);
    case Variable::control:
      return at.controls >> static_cast<unsigned>(step.index) & 1U;
    case Variable::species:
      return at.species != nullptr ? at.species[step.index] : step.constant;
    case Variable::map:
      return std::nan("");
    default:
      return random_at(at.position, step.constant);
  }
}

double interpret(const Instruction* code, int length, const Variables& variables) {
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
        top = bytecode::load(step, variables);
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
