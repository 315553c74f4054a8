#pragma once

#include <filesystem>
#include <vector>

namespace surfheat {

/// Keeps other runs out of a folder. The lock is on the folder itself, so it needs no file, and it
/// ends with the process, however that ends.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws BadInput if it cannot, or if another run holds it.
  explicit FolderLock(const std::filesystem::path& folder);
  /// Removes the folders that it made, if they are still empty.
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  /// The innermost first.
  const std::vector<std::filesystem::path>& made() const { return made_; }

 private:
  /// False if the folder was removed meanwhile.
  bool take(const std::filesystem::path& folder);

  std::vector<std::filesystem::path> made_;
  int descriptor_ = -1;
};

}  // namespace surfheat
