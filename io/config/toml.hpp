#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/config/node.hpp"

namespace surfheat::config {

/// For the parts of a key, and for brackets within brackets. toml++ recurses over both, and bounds
/// only the second.
inline constexpr int max_nesting = 32;

/// The first line of TOML that exceeds it, from 1.
std::optional<std::size_t> line_nested_too_deeply(std::string_view text);

/// The cause to give for such a line.
std::string nesting_limit();

/// The file's top table. Throws BadInput, showing the line, unless the file is valid TOML.
Node read_toml(const std::filesystem::path& file);

/// The same for what `file` would hold.
Node parse_toml(std::string_view bytes, const std::filesystem::path& file);

/// What stands right of a `=` in TOML, if `text` is that. Every node gets the one `place`.
std::optional<Node> parse_toml_value(std::string_view text, std::string_view place);

}  // namespace surfheat::config
