#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace surfheat {

/// Throws BadInput, with the cause, unless `file` is a file that can be read.
void require_readable(const std::filesystem::path& file);

/// The whole file as it is. Throws BadInput.
std::string read_bytes(const std::filesystem::path& file);

std::string_view without_byte_order_mark(std::string_view text);

/// Whether the name ends in `extension` (".nii.gz", in lower case), whatever its letter case.
bool has_extension(const std::filesystem::path& file, std::string_view extension);

/// Has `write` make a temporary file beside `file`, with the same extension, and renames it into
/// place: a failure leaves the old file as it was.
void replace_file(const std::filesystem::path& file,
                  const std::function<void(const std::filesystem::path& temporary)>& write);

/// Replaces `file` with these bytes, whole or not at all.
void write_bytes(const std::filesystem::path& file, std::string_view bytes);

}  // namespace surfheat
