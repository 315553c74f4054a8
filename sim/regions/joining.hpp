#pragma once

#include "core/errors.hpp"
#include "sim/formulas/tree.hpp"

/// Logic on the conditions of outlines. Bytecode cannot share a part, so without care it would
/// double with each level of regions that name another twice.
namespace surfheat::region {

/// For a combination that has no short condition, such as the parity of many outlines.
class TooIntricate : public BadInput {
 public:
  using BadInput::BadInput;
};

/// The end of `code` that computes the last value.
std::span<const Instruction> last_operand(std::span<const Instruction> code);

/// `opcode` is `logical_and` or `logical_or`. Outlines that stand in both are merged, where that
/// gives a shorter condition. Throws TooIntricate.
Bytecode joined(Opcode opcode, const Bytecode& a, const Bytecode& b);

Bytecode complement(Bytecode condition);

}  // namespace surfheat::region
