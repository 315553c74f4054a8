#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace surfheat {

/// A file that is read in parts, from any thread, so that it never has to fit in memory. What it
/// gives stays the same if another file is renamed into its place.
class InputFile {
 public:
  /// A pipe is read whole. Throws BadInput.
  explicit InputFile(std::filesystem::path file);
  /// With these bytes in place of the file's own.
  InputFile(std::filesystem::path file, std::string bytes);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::filesystem::path& file() const { return file_; }
  std::size_t size() const { return size_; }

  /// Fewer bytes where the file ends sooner. Throws BadInput.
  std::string read(std::size_t start, std::size_t count) const;

 private:
  std::filesystem::path file_;
  std::string bytes_;
  std::size_t size_ = 0;
  /// Negative where `bytes_` has it all.
  int descriptor_ = -1;
};

}  // namespace surfheat
