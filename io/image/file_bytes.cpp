#include "io/image/file_bytes.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "io/image/grids.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

/// Null if it cannot be done.
void* map_file(const std::filesystem::path& file, std::size_t size) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    return nullptr;
  }
  void* const mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  return mapping == MAP_FAILED ? nullptr : mapping;
}

}  // namespace

FileBytes::FileBytes(const std::filesystem::path& file) {
  constexpr std::size_t block = std::size_t{1} << 21;
  require_readable(file);
  if (!std::filesystem::is_regular_file(file) || std::filesystem::file_size(file) <= block) {
    small_ = read_bytes(file);
    view_ = small_;
    return;
  }
  const std::size_t size = std::filesystem::file_size(file);
  mapping_ = size > limits::voxels ? map_file(file, size) : nullptr;
  if (mapping_ != nullptr) {
    view_ = {static_cast<const char*>(mapping_), size};
    return;
  }
  require_memory_for_voxels(file, size);
  large_.resize(size);
  view_ = {large_.data(), size};
  parallel_chunks(large_.size(), block, [&](std::size_t begin, std::size_t end) {
    std::ifstream stream(file, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(begin));
    if (!stream.read(&large_[begin], static_cast<std::streamsize>(end - begin))) {
      throw BadInput(file, "cannot be read to its end: it has changed, or its disk has failed");
    }
  });
}

FileBytes::~FileBytes() {
  if (mapping_ != nullptr) {
    munmap(mapping_, view_.size());
  }
}

}  // namespace surfheat
