#include "analysis/picture/colour_range.hpp"

#include <algorithm>
#include <cmath>

namespace surfheat {
namespace {

// Between these, a range's width, its reciprocal and the steps of its ticks are all normal numbers.
constexpr double least_width = 1e-300;
constexpr double greatest_value = 1e307;

constexpr double rounding_share = 1e-12;

constexpr Rgba pale_green{130, 180, 120};

bool is_grey(Rgba colour) {
  const auto [least, most] = std::minmax({colour.red, colour.green, colour.blue});
  return most - least < 16;
}

}  // namespace

bool ColourRange::is_constant() const {
  const double magnitude = std::max(std::abs(low), std::abs(high));
  return !empty() && high - low <= std::max(rounding_share * magnitude, least_width);
}

void ColourRange::include(std::span<const double> values) {
  for (const double value : values) {
    if (std::isfinite(value)) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
}

ColourRange ColourRange::drawable() const {
  if (empty()) {
    return {0, 1};
  }
  const ColourRange bounded{std::clamp(low, -greatest_value, greatest_value),
                            std::clamp(high, -greatest_value, greatest_value)};
  if (!bounded.is_constant()) {
    return bounded;
  }
  // One in the value's second digit.
  const double value = bounded.low;
  const double reach = std::abs(value) <= least_width / rounding_share
                           ? 1
                           : std::pow(10, std::floor(std::log10(std::abs(value))) - 1);
  return {value - reach, value + reach};
}

ColourRange ColourRange::symmetric() const {
  const double reach = std::max(-low, high);
  return {-reach, reach};
}

Colouring colouring_for(const ColourRange& range, std::string_view map) {
  const ColourRange ends = range.drawable();
  Colouring colouring{colour_map(map), ends.low, ends.high};
  if (is_grey(colouring.table[colouring.table.size() / 2])) {
    colouring.missing = pale_green;
  }
  return colouring;
}

}  // namespace surfheat
