#include "io/text/writable.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/errors.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_prefix = ".surfheat-";

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// Why `folder` does not allow `mode`, if it does not.
std::error_code folder_fault(const fs::path& folder, int mode) {
  // With the dot, a file in the folder's place is reported as such.
  return {access((folder / ".").c_str(), mode) == 0 ? 0 : errno, std::generic_category()};
}

}  // namespace

void require_writable(const fs::path& file) {
  const fs::path folder = folder_of(file);
  if (const std::error_code fault = folder_fault(folder, W_OK)) {
    throw BadInput(
        file, fmt::format("cannot be written in folder {}: {}", folder.string(), fault.message()));
  }
  std::error_code fault;
  const fs::file_type type = fs::status(file, fault).type();
  if (type == fs::file_type::none) {
    throw BadInput(file, "cannot be written: " + fault.message());
  }
  if (type == fs::file_type::directory) {
    throw BadInput(file, "is a folder, where a file is to be written");
  }
}

void require_writable_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::path nearest = folder;
  while (fs::symlink_status(nearest, ignored).type() == fs::file_type::not_found &&
         nearest != folder_of(nearest)) {
    nearest = folder_of(nearest);
  }
  const bool exists = nearest == folder;
  if (const std::error_code fault = folder_fault(nearest, exists ? R_OK | W_OK : W_OK)) {
    throw BadInput(folder, exists ? "cannot be written in: " + fault.message()
                                  : fmt::format("cannot be made in {}: {}", nearest.string(),
                                                fault.message()));
  }
}

void sync_to_disk(const fs::path& path) {
  const int descriptor = open(path.empty() ? "." : path.c_str(), O_RDONLY | O_CLOEXEC);
  const int fault = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) {
    close(descriptor);
  }
  // EINVAL means a file system that cannot sync.
  if (fault != 0 && fault != ENOENT && fault != EACCES && fault != EINVAL) {
    throw std::system_error(fault, std::generic_category(), path.string() + ": cannot be written");
  }
}

fs::path temporary_for(const fs::path& file, std::string owner) {
  if (owner.empty()) {
    owner = std::to_string(getpid());
  }
  return file.parent_path() /
         fmt::format("{}{}.{}", temporary_prefix, owner, file.filename().string());
}

std::string_view name_behind_temporary(std::string_view name) {
  const std::size_t end = name.find_first_not_of("0123456789", temporary_prefix.size());
  const bool fits = name.starts_with(temporary_prefix) && end != name.npos &&
                    end > temporary_prefix.size() && name[end] == '.';
  return fits ? name.substr(end + 1) : "";
}

}  // namespace surfheat
