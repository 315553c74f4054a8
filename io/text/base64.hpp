#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace surfheat {

std::string encode_base64(std::string_view bytes);

/// White space and padding are passed over. None if there is any other foreign character.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace surfheat
