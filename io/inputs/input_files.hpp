#pragma once

#include <filesystem>
#include <vector>

namespace surfheat {

/// The files that reading `path` takes its data from: itself, with any detached data files; the
/// slices in a DICOM folder; or those that hold a result's frames. A fault is left for the reader
/// to report, and gives only `path`.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

}  // namespace surfheat
