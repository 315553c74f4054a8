#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "kernels/raw_vector.hpp"

namespace surfheat {

/// All of a file, as `read_bytes` gives it; but a large one is read on all threads.
class FileBytes {
 public:
  /// Throws InputError.
  explicit FileBytes(const std::filesystem::path& file);

  std::string_view view() const {
    return large_.empty() ? small_ : std::string_view(large_.data(), large_.size());
  }

 private:
  std::string small_;
  RawVector<char> large_;
};

}  // namespace surfheat
