#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include "app/sweep/case_result.hpp"

// A case that was under way when a sweep died may be why it died. It is run again in a process of
// its own, whose crash fails only that case.

namespace surfheat {

/// A hidden file that lies beside the case's folder while the case runs.
std::filesystem::path running_mark(const std::filesystem::path& case_folder);

/// Starts this program again, with the same arguments, for that case alone, and waits for it.
/// Throws std::runtime_error if it gives no result.
CaseResult run_isolated(std::size_t index);

/// In such a process: the case. It has then taken its parent's thread count, and will end with it.
std::optional<std::size_t> enter_isolation();

}  // namespace surfheat
