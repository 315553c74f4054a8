#include "io/text/disk_space.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "core/errors.hpp"
#include "core/memory.hpp"

namespace surfheat {

namespace fs = std::filesystem;

double space_held_by(std::span<const fs::path> files) {
  constexpr double block_size = 512;
  double bytes = 0;
  for (const fs::path& file : files) {
    struct stat status{};
    // A file with another name keeps its blocks.
    if (lstat(file.c_str(), &status) == 0 && status.st_nlink == 1) {
      bytes += block_size * static_cast<double>(status.st_blocks);
    }
  }
  return bytes;
}

void require_disk_space(const fs::path& target, double bytes, double given_back,
                        std::string_view advice) {
  std::error_code fault;
  fs::path place = fs::absolute(target);
  while (!fs::exists(place, fault) && place.has_relative_path()) {
    place = place.parent_path();
  }
  const fs::space_info disk = fs::space(place, fault);
  if (fault || disk.capacity == 0) {
    return;
  }
  // Some blocks are kept for root.
  const double free = static_cast<double>(geteuid() == 0 ? disk.free : disk.available) + given_back;
  if (bytes > free) {
    throw BadInput(target, fmt::format("needs at least {} of disk space, but {} is free{}; {}",
                                       bytes_text(bytes), bytes_text(free),
                                       given_back > 0 ? ", with what it replaces" : "", advice));
  }
}

}  // namespace surfheat
