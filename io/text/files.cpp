#include "io/text/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/errors.hpp"
#include "core/memory.hpp"
#include "core/words.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

std::string last_system_error() {
  return std::generic_category().message(errno);
}

}  // namespace

void require_readable(const fs::path& file) {
  if (access(file.c_str(), R_OK) != 0) {
    throw BadInput(file, "cannot be read: " + last_system_error());
  }
  if (fs::is_directory(file)) {
    throw BadInput(file, "is a folder, where a file was expected");
  }
}

std::string read_bytes(const fs::path& file) {
  require_readable(file);
  std::ifstream stream(file, std::ios::binary);
  std::string bytes;
  // In blocks, because a pipe has no size.
  std::string block(std::size_t{1} << 16, '\0');
  if (fs::is_regular_file(file)) {
    const std::size_t size = fs::file_size(file);
    require_memory(static_cast<double>(size), file.string() + ": reading it",
                   "use a smaller file, or give it more");
    bytes.reserve(size);
  }
  while (stream.read(block.data(), std::ssize(block)) || stream.gcount() > 0) {
    bytes.append(block, 0, stream.gcount());
  }
  if (!stream.eof()) {
    throw BadInput(file, "cannot be read: " + last_system_error());
  }
  return bytes;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

bool has_extension(const fs::path& file, std::string_view extension) {
  return lower_case(file.filename().string()).ends_with(extension);
}

void replace_file(const fs::path& file, const std::function<void(const fs::path&)>& write) {
  require_writable(file);
  const fs::path temporary = temporary_for(file);
  // Were it a link, the writing would go to some other file.
  std::error_code ignored;
  fs::remove(temporary, ignored);
  try {
    write(temporary);
    // Or a power cut could keep the new name, and lose the new contents.
    sync_to_disk(temporary);
    fs::rename(temporary, file);
  } catch (...) {
    fs::remove(temporary, ignored);
    throw;
  }
}

void write_bytes(const fs::path& file, std::string_view bytes) {
  replace_file(file, [&](const fs::path& temporary) {
    std::ofstream stream(temporary, std::ios::binary);
    stream << bytes;
    stream.close();
    if (!stream) {
      throw std::runtime_error(
          fmt::format("{}: cannot be written: {}", file.string(), last_system_error()));
    }
  });
}

}  // namespace surfheat
