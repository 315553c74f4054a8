#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace surfheat::test {

/// A new empty folder that goes, with all in it, at the end of the scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Makes a file in the folder, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

/// A path in the checkout.
std::filesystem::path source_file(const std::filesystem::path& name);

/// A path among the real masks and meshes, which are not part of the repository: in the folder that
/// SURFHEAT_DATA names, or else in ../shared/data beside the checkout.
std::filesystem::path real_data(const std::filesystem::path& name);

}  // namespace surfheat::test

#define SKIP_WITHOUT_REAL_DATA()                                             \
  if (!std::filesystem::exists(::surfheat::test::real_data("facts.json"))) { \
    GTEST_SKIP() << "no real data: set SURFHEAT_DATA to its folder";         \
  }                                                                          \
  static_assert(true)
