#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kernels/bytecode.hpp"

namespace surfheat::expression {

std::optional<Variable> variable_named(std::string_view name);
std::optional<Opcode> function_named(std::string_view name);

/// Why `name` cannot be used where only the `allowed` variables can, and what to write instead.
std::string explain_name(std::string_view name, std::span<const Variable> allowed);

}  // namespace surfheat::expression
