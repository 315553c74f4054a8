#include "app/option_values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "mesh/words.hpp"

namespace surfheat {

std::optional<double> parse_finite(std::string_view text) {
  const std::optional<double> number = parse_whole_text<double>(trimmed(text));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<double> parse_positive(std::string_view text) {
  const std::optional<double> number = parse_finite(text);
  return number > 0.0 ? number : std::nullopt;
}

std::optional<double> parse_width(std::string_view text) {
  const std::optional<double> number = parse_finite(text);
  return number >= 0.0 ? number : std::nullopt;
}

std::optional<Vec3> parse_spacing(std::string_view text) {
  Vec3 spacing;
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t comma = axis < 2 ? text.find(',') : text.size();
    const std::optional<double> step = parse_positive(text.substr(0, comma));
    if (!step || comma == std::string_view::npos) {
      return std::nullopt;
    }
    spacing[axis] = *step;
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return spacing;
}

std::optional<double> parse_join_tolerance(std::string_view text) {
  const std::optional<double> length = parse_finite(text);
  return lower_case(text) == "off" ? -1 : (length >= 0.0 ? length : std::nullopt);
}

std::optional<double> parse_fill(std::string_view text) {
  const std::optional<double> number = parse_whole_text<double>(trimmed(text));
  return number && std::abs(*number) > std::numeric_limits<float>::max() ? std::nullopt : number;
}

LabelChoice parse_label(std::string_view text) {
  const std::size_t last = text.find_last_not_of('0');
  const bool has_point = last != std::string_view::npos && text[last] == '.';
  const auto number = parse_whole_text<std::int64_t>(has_point ? text.substr(0, last) : text);
  return number ? LabelChoice(*number) : LabelChoice(std::string(text));
}

std::optional<std::string> parse_backend(std::string_view text) {
  const std::string word = lower_case(text);
  return word == "auto" || word == "cuda" || word == "cpu" ? std::optional(word) : std::nullopt;
}

std::optional<int> parse_threads(std::string_view text) {
  const std::optional<int> count = parse_whole_text<int>(text);
  return count >= 1 && count <= 1024 ? count : std::nullopt;
}

}  // namespace surfheat
