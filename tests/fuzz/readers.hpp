#pragma once

#include <filesystem>
#include <string_view>

namespace surfheat::fuzz {

/// Reads the file, and throws std::logic_error if what it got breaks the reader's contract. The one
/// right answer to a bad file is a BadInput.
using Reader = void (*)(const std::filesystem::path& file);

/// Null if there is none of that name.
Reader find_reader(std::string_view name);

}  // namespace surfheat::fuzz
