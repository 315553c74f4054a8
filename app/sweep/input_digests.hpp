#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/config/config.hpp"

namespace surfheat {

/// Reads each input file once, however many cases name it. A file that changes later keeps its
/// first digest, so that the cases that read it run again when the sweep is resumed.
class InputDigests {
 public:
  /// Sets `config.input_digests`, before the inputs are loaded. A pipe, or a file that cannot be
  /// read, has an empty digest.
  void add_to(Config& config);

 private:
  std::map<std::filesystem::path, std::vector<std::string>> known_;
};

}  // namespace surfheat
