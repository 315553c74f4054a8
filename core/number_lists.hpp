#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include "core/words.hpp"

namespace surfheat {

/// That many finite numbers, with one of `separators` between each two, and any space around them.
template <class Number, std::size_t Count>
std::optional<std::array<Number, Count>> parse_numbers(std::string_view text,
                                                       std::string_view separators) {
  std::array<Number, Count> numbers{};
  for (Number& number : numbers) {
    const std::size_t end =
        &number == &numbers.back() ? text.size() : text.find_first_of(separators);
    const std::optional<Number> read = parse_whole_text<Number>(trimmed(text.substr(0, end)));
    if (!read || !std::isfinite(*read) || end == std::string_view::npos) {
      return std::nullopt;
    }
    number = *read;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return numbers;
}

}  // namespace surfheat
