#include "io/text/numbers.hpp"

#include <charconv>
#include <cmath>
#include <string>

namespace surfheat {
namespace {

template <class Number>
std::optional<Number> parse_all(std::string_view word) {
  Number value{};
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const bool is_whole = error == std::errc{} && stop == word.data() + word.size();
  return is_whole ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) {
    word.remove_prefix(1);
  }
  if (const auto value = parse_all<double>(word)) {
    return value;
  }
  const std::size_t fortran_exponent = word.find_first_of("dD");
  if (fortran_exponent == std::string_view::npos) {
    return std::nullopt;
  }
  return parse_all<double>(std::string(word).replace(fortran_exponent, 1, 1, 'e'));
}

std::optional<std::int64_t> parse_integer(std::string_view word) {
  if (const auto value = parse_all<std::int64_t>(word)) {
    return value;
  }
  const auto value = parse_number(word);
  if (value && std::abs(*value) <= 0x1p53 && *value == std::trunc(*value)) {
    return static_cast<std::int64_t>(*value);
  }
  return std::nullopt;
}

}  // namespace surfheat
