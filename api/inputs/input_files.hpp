#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/config/config.hpp"

namespace surfheat {

/// The files that reading `path` takes its data from: itself, with any detached data files; the
/// slices in a DICOM folder; or those that hold a result's frames. A fault is left for the reader
/// to report, and gives only `path`.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

/// Empty for what cannot be read, or not twice, such as a pipe.
std::string digest_if_readable(const std::filesystem::path& file);

/// Reads each input file once, however many runs name it. A file that changes later keeps its first
/// digest, so that a sweep's cases that read it run again when the sweep is resumed.
class InputDigests {
 public:
  /// Sets `config.input_digests`, before the inputs are loaded.
  void add_to(Config& config);

 private:
  std::map<std::filesystem::path, std::vector<std::string>> known_;
};

}  // namespace surfheat
