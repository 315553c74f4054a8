#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace surfheat {

/// The files that reading `path` takes its data from: itself, with any detached data files; the
/// slices in a DICOM folder; or those that hold a result's frames. A fault is left for the reader
/// to report, and gives only `path`.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

/// Empty for what cannot be read, or not twice, such as a pipe.
std::string digest_if_readable(const std::filesystem::path& file);

/// That of each of `files_behind(path)`.
std::vector<std::string> digests_behind(const std::filesystem::path& path);

}  // namespace surfheat
