#include "core/memory.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>

#include "core/errors.hpp"
#include "core/words.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The bytes on the first line that starts with `key`, as "Key: 12 kB" or "key 12" gives them.
/// Empty for "max", and without such a line or file.
std::optional<double> bytes_in(const fs::path& file, std::string_view key = "") {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(key)) {
      const std::string_view rest = trimmed(std::string_view(line).substr(key.size()));
      const auto number = parse_whole_text<double>(rest.substr(0, rest.find(' ')));
      return number && rest.ends_with("kB") ? *number * 1024 : number;
    }
  }
  return std::nullopt;
}

double room_below(const fs::path& limit, const fs::path& usage) {
  return bytes_in(limit).value_or(unlimited) - bytes_in(usage).value_or(0);
}

/// A group has the files of version 1 or of version 2, and a missing file sets no limit.
double room_in_group(const fs::path& group, double free_swap) {
  const double memory =
      std::min(room_below(group / "memory.max", group / "memory.current"),
               room_below(group / "memory.limit_in_bytes", group / "memory.usage_in_bytes"));
  const double swap = std::clamp(
      room_below(group / "memory.swap.max", group / "memory.swap.current"), 0.0, free_swap);
  const double both =
      room_below(group / "memory.memsw.limit_in_bytes", group / "memory.memsw.usage_in_bytes");
  const fs::path statistics = group / "memory.stat";
  double cache = 0;
  for (const std::string key : {"active_file ", "inactive_file ", "slab_reclaimable "}) {
    // Only in version 1 does the plain figure leave out the groups below.
    cache += bytes_in(statistics, "total_" + key).value_or(bytes_in(statistics, key).value_or(0));
  }
  return std::min(memory + swap, both) + cache;
}

double room_in_groups(const fs::path& root, double free_swap) {
  using Hierarchy = std::pair<std::string_view, std::string_view>;
  double room = unlimited;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    for (const auto& [mark, mount] :
         {Hierarchy{"::/", "sys/fs/cgroup"}, Hierarchy{":memory:/", "sys/fs/cgroup/memory"}}) {
      const std::size_t at = line.find(mark);
      if (at == std::string::npos) {
        continue;
      }
      // Each group above the process's own may set a limit too.
      fs::path group = root / mount;
      room = std::min(room, room_in_group(group, free_swap));
      for (const fs::path& name : fs::path(line.substr(at + mark.size()))) {
        room = std::min(room, room_in_group(group /= name, free_swap));
      }
    }
  }
  return room;
}

double room_under_ulimit(const fs::path& root, int resource, std::string_view usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
    return unlimited;
  }
  return static_cast<double>(limit.rlim_cur) -
         bytes_in(root / "proc/self/status", usage_key).value_or(0);
}

}  // namespace

FreeMemory free_host_memory(const fs::path& root) {
  const fs::path machine = root / "proc/meminfo";
  const double swap = bytes_in(machine, "SwapFree:").value_or(0);
  FreeMemory least = std::ranges::min(
      {FreeMemory{bytes_in(machine, "MemAvailable:").value_or(unlimited) + swap, "on this machine"},
       FreeMemory{room_in_groups(root, swap), "within the job's or the container's limit"},
       FreeMemory{room_under_ulimit(root, RLIMIT_AS, "VmSize:"), "within `ulimit -v`"},
       FreeMemory{room_under_ulimit(root, RLIMIT_DATA, "VmData:"), "within `ulimit -d`"}},
      {}, &FreeMemory::bytes);
  least.bytes = std::max(least.bytes, 0.0);
  return least;
}

void require_memory(double bytes, std::string_view work, std::string_view advice) {
  // The heap may hold this much that the system counts as used.
  constexpr double negligible = 32e6;
  if (bytes < negligible) {
    return;
  }
  if (const FreeMemory free = free_host_memory(); bytes > free.bytes) {
    throw BadInput(fmt::format("{} needs at least {} of memory, but {} is free {}; {}", work,
                               bytes_text(bytes), bytes_text(free.bytes), free.bound, advice));
  }
}

std::string bytes_text(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) {
    bytes /= 1000;
  }
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace surfheat
