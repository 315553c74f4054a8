#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>

namespace surfheat::test {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::string pattern = (fs::temp_directory_path() / "surfheat-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::runtime_error("cannot make a folder like " + pattern);
  }
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

fs::path source_file(const fs::path& name) {
  return fs::path(SURFHEAT_SOURCE_DIR) / name;
}

fs::path real_data(const fs::path& name) {
  const char* folder = std::getenv("SURFHEAT_DATA");
  return (folder != nullptr ? fs::path(folder) : source_file("../shared/data")) / name;
}

}  // namespace surfheat::test
