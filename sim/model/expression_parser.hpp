#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sim/model/expression.hpp"

namespace surfheat::expression {

/// Bytecode for `text`, with its constant parts worked out, that fits the interpreter's stack.
/// Throws BadInput, showing the place and saying what to write.
std::vector<Instruction> compile(std::string_view text, std::span<const Variable> allowed,
                                 const Scope* scope);

/// The most values that `code` keeps on the interpreter's stack at once.
int stack_depth(std::span<const Instruction> code);

}  // namespace surfheat::expression
