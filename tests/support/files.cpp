#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace surfheat::test {

namespace fs = std::filesystem;

namespace {

/// The tests' files cover every variant of every format, so the fuzzer starts from them.
void keep_as_seed(const fs::path& file) {
  constexpr std::uintmax_t largest_seed = 16'384;
  const char* const seeds = std::getenv("SURFHEAT_SEEDS");
  std::error_code ignored;
  if (seeds == nullptr || fs::file_size(file, ignored) > largest_seed) {
    return;
  }
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string prefix = std::to_string(std::hash<std::string>()(bytes.str())) + '-';
  std::ofstream(fs::path(seeds) / (prefix + file.filename().string()), std::ios::binary)
      << bytes.str();
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string pattern = (fs::temp_directory_path() / "surfheat-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::runtime_error("cannot make a folder like " + pattern);
  }
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(path_, ignored); entry != end(entry);
       entry.increment(ignored)) {
    keep_as_seed(entry->path());
  }
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  keep_as_seed(file);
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
