#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "core/errors.hpp"

namespace surfheat::bench {

/// A new folder, which goes again with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent) {
    std::string name = std::filesystem::absolute(parent) / "surfheat-bench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw BadInput(parent, "cannot make a folder here; --scratch names another place");
    }
    path_ = name;
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace surfheat::bench
