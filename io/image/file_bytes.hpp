#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/raw_vector.hpp"

namespace surfheat {

/// All of a file, as `read_bytes` gives it; but a large one is read on all threads. One that may
/// be past the limit on voxels is only mapped, so that its header can be refused at once.
class FileBytes {
 public:
  /// Throws BadInput.
  explicit FileBytes(const std::filesystem::path& file);

  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  std::string_view view() const { return view_; }

 private:
  std::string small_;
  RawVector<char> large_;
  void* mapping_ = nullptr;
  std::string_view view_;
};

}  // namespace surfheat
