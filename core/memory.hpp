#pragma once

#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

namespace surfheat {

/// How much more memory the process may take.
struct FreeMemory {
  /// Infinite if the system does not tell.
  double bytes = std::numeric_limits<double>::infinity();
  /// What sets the bound. It completes "... is free".
  std::string_view bound;
};

/// The least that the machine, the process's control groups and its `ulimit` leave. Swap and the
/// file cache count as free. `root` holds proc/ and sys/.
FreeMemory free_host_memory(const std::filesystem::path& root = "/");

/// Throws BadInput if `bytes` more cannot fit: "`work` needs at least ...; `advice`".
void require_memory(double bytes, std::string_view work, std::string_view advice);

/// To three digits, in powers of 1000: "1.23 GB".
std::string bytes_text(double bytes);

}  // namespace surfheat
