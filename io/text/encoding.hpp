#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace surfheat {

/// A file's bytes less their byte-order mark, turned into UTF-8 if the mark is that of UTF-16.
/// Other bytes are left alone, as binary data may follow a header of text. Throws BadInput.
std::string decode_marked_text(const std::filesystem::path& file, std::string bytes);

/// The whole file as `read_unpacked` and then `decode_marked_text` give it.
std::string read_text(const std::filesystem::path& file);

/// `text` itself if it is valid UTF-8, and otherwise its reading as Windows-1252. A byte that
/// means nothing there becomes "?".
std::string as_utf8(std::string_view text);

/// The start of `text` in quotes, safe to print whatever bytes it holds.
std::string excerpt(std::string_view text);

}  // namespace surfheat
