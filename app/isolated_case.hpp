#pragma once

#include <cstddef>

#include <optional>

#include "api/sweep/case_result.hpp"

// A case that was under way when a sweep died may be why it died. It is run again in a process of
// its own, whose crash fails only that case.

namespace surfheat {

/// Starts this program again, with the same arguments, for that case alone, and waits for it.
/// Throws std::runtime_error if it gives no result.
CaseResult run_isolated(std::size_t index);

/// In such a process: the case. `context` has then taken its parent's thread count, and the process
/// will end with it.
std::optional<std::size_t> enter_isolation(Context& context);

}  // namespace surfheat
