#include "app/sweep/input_digests.hpp"

#include <algorithm>
#include <iterator>

#include "io/inputs/input_files.hpp"
#include "io/text/checksum.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

std::string digest_of(const std::filesystem::path& file) {
  try {
    std::error_code ignored;
    return std::filesystem::is_regular_file(file, ignored) ? file_digest(file) : "";
  } catch (const InputError&) {
    return "";  // Its reader will say why.
  }
}

}  // namespace

void InputDigests::add_to(Config& config) {
  for (const auto& [key, path] : config.inputs.files) {
    std::vector<std::string>& digests = known_[path];
    if (digests.empty()) {
      std::ranges::transform(files_behind(path), std::back_inserter(digests), digest_of);
    }
    config.input_digests[key] = digests;
  }
}

}  // namespace surfheat
