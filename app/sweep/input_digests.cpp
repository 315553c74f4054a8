#include "app/sweep/input_digests.hpp"

#include "io/inputs/input_files.hpp"

namespace surfheat {

void InputDigests::add_to(Config& config) {
  for (const auto& [key, path] : config.inputs.files) {
    std::vector<std::string>& digests = known_[path];
    if (digests.empty()) {
      digests = digests_behind(path);
    }
    config.input_digests[key] = digests;
  }
}

}  // namespace surfheat
