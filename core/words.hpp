#pragma once

#include <charconv>
#include <cstdint>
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

/// "1 vertex is" or "2 vertices are".
std::string counted(std::int64_t count, std::string_view one, std::string_view many);

/// "a, b, c and 9 more"
std::string some_of(const std::vector<std::string>& names);

/// "0.42 s", "12 s", "3 min 05 s", "2 h 10 min".
std::string duration_text(double seconds);

}  // namespace surfheat
