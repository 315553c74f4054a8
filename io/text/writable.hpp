#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace surfheat {

/// Throws BadInput, with the cause, unless `file` can be made or replaced. Writes nothing.
void require_writable(const std::filesystem::path& file);

/// Throws BadInput, with the cause, unless `folder` can be listed and written in, or is missing
/// and can be made. Writes nothing.
void require_writable_folder(const std::filesystem::path& folder);

/// Waits until the disk has the contents of a file, or the names in a folder. One that is missing
/// or may not be read is passed over. Throws, with its name, if the disk fails.
void sync_to_disk(const std::filesystem::path& path);

/// A hidden name beside `file`, for a file on its way to being that. `owner` is digits, and by
/// default the process's number, as `replace_file` uses it.
std::filesystem::path temporary_for(const std::filesystem::path& file, std::string owner = "");

/// The name that such a temporary file stands for, or nothing if `name` is of another kind.
std::string_view name_behind_temporary(std::string_view name);

}  // namespace surfheat
