#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace surfheat {

/// Lowers ASCII letters only, so that no locale changes the result.
std::string lower_case(std::string_view text);

std::string_view trimmed(std::string_view text);

/// The candidate that `word` is most likely a slip for, if any is close enough.
std::optional<std::string> nearest_word(std::string_view word,
                                        const std::vector<std::string>& candidates);

}  // namespace surfheat
