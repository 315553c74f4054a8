#pragma once

#include <filesystem>

namespace surfheat {

/// Throws InputError, with the cause, unless `file` can be made or replaced. Writes nothing.
void require_writable(const std::filesystem::path& file);

/// Throws InputError, with the cause, unless `folder` can be listed and written in, or is missing
/// and can be made. Writes nothing.
void require_writable_folder(const std::filesystem::path& folder);

}  // namespace surfheat
