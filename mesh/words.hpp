#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace surfheat {

/// Lowers ASCII letters only, so that no locale changes the result.
std::string lower_case(std::string_view text);

std::string_view trimmed(std::string_view text);

/// The number that all of `text` spells, by std::from_chars: no space around it, and no plus sign.
template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

/// The candidate that `word` is most likely a slip for, if any is close enough.
std::optional<std::string> nearest_word(std::string_view word,
                                        const std::vector<std::string>& candidates);

}  // namespace surfheat
