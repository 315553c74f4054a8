#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace surfheat {

/// A child process's side of `read_isolated`.
struct IsolatedChild {
  /// Hands one part of the answer to the parent.
  void send(std::string_view part) const;

  template <class Plain>
  void send_value(const Plain& value) const {
    static_assert(std::is_trivially_copyable_v<Plain>);
    send({reinterpret_cast<const char*>(&value), sizeof value});
  }

  /// The start of what was written to standard error for this file. The user sees none of it.
  static std::string printed();

  /// Makes allocations fail beyond what a file of this size can need unless it is compressed, for
  /// libraries that believe any length in it.
  static void limit_memory_for(const std::filesystem::path& file);

  /// Adds to the CPU time after which the child counts as crashed. There is no limit before the
  /// first call. Outside a child it does nothing.
  static void allow_seconds(double seconds);

  std::FILE* answer = nullptr;
};

/// What `send_value` sent.
template <class Plain>
Plain value_in(std::string_view part) {
  std::array<char, sizeof(Plain)> bytes{};
  part.copy(bytes.data(), bytes.size());
  return std::bit_cast<Plain>(bytes);
}

using IsolatedParts = std::span<const std::string_view>;

/// Calls `fork` while it holds the locks that the child needs, which another thread might otherwise
/// hold for ever there. In the child, `fork` never returns.
using AroundFork = std::function<void(const std::function<void()>& fork)>;

/// For libraries that print, abort or crash on damaged input. Calls `read(i, child)` for each file
/// in a child process, and then `use(i, parts)` in this one, on any thread. The child has no other
/// thread, so `read` must start no parallel loop. A BadInput comes through; any other failure
/// becomes one that names the file and `format`. Of several, that of the first file is thrown.
void read_isolated(std::span<const std::filesystem::path> files, std::string_view format,
                   const std::function<void(std::size_t, const IsolatedChild&)>& read,
                   const std::function<void(std::size_t, IsolatedParts)>& use,
                   const AroundFork& around_fork = {});

}  // namespace surfheat
