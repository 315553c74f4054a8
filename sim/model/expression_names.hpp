#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/model/expression.hpp"

namespace surfheat::expression {

std::optional<Variable> variable_named(std::string_view name);
std::optional<Opcode> function_named(std::string_view name);

/// Why `name` cannot be used where only the `allowed` variables can, and what to write instead.
std::string explain_name(std::string_view name, std::span<const Variable> allowed,
                         const Scope* scope);

/// Why `name`, which stands for `code`, cannot stand where only these variables may. Else nothing.
std::string explain_misuse(std::string_view name, std::span<const Instruction> code,
                           std::span<const Variable> allowed);

}  // namespace surfheat::expression
