#include "io/image/file_bytes.hpp"

#include <fstream>

#include "io/text/files.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {

FileBytes::FileBytes(const std::filesystem::path& file) {
  constexpr std::size_t block = std::size_t{1} << 21;
  require_readable(file);
  if (!std::filesystem::is_regular_file(file) || std::filesystem::file_size(file) <= block) {
    small_ = read_bytes(file);
    return;
  }
  large_.resize(std::filesystem::file_size(file));
  parallel_chunks(large_.size(), block, [&](std::size_t begin, std::size_t end) {
    std::ifstream stream(file, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(begin));
    if (!stream.read(&large_[begin], static_cast<std::streamsize>(end - begin))) {
      throw InputError(file, "cannot be read to its end: it has changed, or its disk has failed");
    }
  });
}

}  // namespace surfheat
