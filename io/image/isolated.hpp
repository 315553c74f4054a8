#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace surfheat {

struct IsolatedResult {
  /// Empty if the work returned false, threw or crashed.
  std::optional<std::string> bytes;
  /// The start of what it wrote to standard output and error, which the user does not see.
  std::string printed;
};

/// Has `fill` make `size` bytes in a child process, for library code that may crash on damaged
/// input. It must need no other thread.
IsolatedResult run_isolated(std::size_t size, const std::function<bool(char* bytes)>& fill);

}  // namespace surfheat
