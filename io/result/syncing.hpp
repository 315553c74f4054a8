#pragma once

#include <filesystem>

namespace surfheat {

/// Waits until the disk has the frames, the indices and the history in `folder`, under their names.
/// Throws, with the file's name, if it fails.
void sync_result(const std::filesystem::path& folder);

/// The same for the names in `folder`, and for those that lead to it, which may be new.
void sync_way_to(const std::filesystem::path& folder);

/// Whether it is empty or starts with zeros, as a power cut can leave a file that was not synced.
bool is_blank_file(const std::filesystem::path& file);

}  // namespace surfheat
