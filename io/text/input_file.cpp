#include "io/text/input_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/errors.hpp"
#include "io/text/files.hpp"

namespace surfheat {

InputFile::InputFile(std::filesystem::path file) : file_(std::move(file)) {
  require_readable(file_);
  if (!std::filesystem::is_regular_file(file_)) {
    bytes_ = read_bytes(file_);
    size_ = bytes_.size();
    return;
  }
  size_ = std::filesystem::file_size(file_);
  descriptor_ = open(file_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) {
    throw BadInput(file_, "cannot be read: " + std::generic_category().message(errno));
  }
}

InputFile::InputFile(std::filesystem::path file, std::string bytes)
    : file_(std::move(file)), bytes_(std::move(bytes)), size_(bytes_.size()) {}

InputFile::~InputFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

std::string InputFile::read(std::size_t start, std::size_t count) const {
  start = std::min(start, size_);
  if (descriptor_ < 0) {
    return bytes_.substr(start, count);
  }
  std::string part(std::min(count, size_ - start), '\0');
  for (std::size_t done = 0; done < part.size();) {
    const ssize_t more =
        pread(descriptor_, &part[done], part.size() - done, static_cast<off_t>(start + done));
    if (more <= 0) {
      throw BadInput(file_, "cannot be read to its end: it has changed, or its disk has failed");
    }
    done += more;
  }
  return part;
}

}  // namespace surfheat
