#include "analysis/picture/ticks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "analysis/picture/labels.hpp"

namespace surfheat {
namespace {

/// Labels with more digits than this move some into the scale.
constexpr int max_digits = 5;

/// The ticks are whole numbers of 10^exponent, so that their labels are exact.
struct Steps {
  int exponent = 0;
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t stride = 1;

  std::int64_t count() const { return (last - first) / stride + 1; }
};

/// Those of a rung on the ladder ..., 0.5, 1, 2, 5, 10, ..., where rung 0 is 1.
Steps steps_at(const ColourRange& range, int rung) {
  const int exponent = static_cast<int>(std::floor(rung / 3.0));
  const int place = rung - 3 * exponent;
  const std::int64_t stride = place == 2 ? 5 : place + 1;
  const double step = static_cast<double>(stride) * std::pow(10, exponent);
  // An end that misses a round value by far less than a pixel still gets its tick.
  constexpr double slack = 1e-3;
  return {exponent, stride * std::llround(std::ceil(range.low / step - slack)),
          stride * std::llround(std::floor(range.high / step + slack)), stride};
}

Steps choose_steps(const ColourRange& range, int most) {
  int rung = 3 * static_cast<int>(std::floor(std::log10((range.high - range.low) / most)));
  while (steps_at(range, rung).count() > most && steps_at(range, rung + 1).count() >= 2) {
    ++rung;
  }
  return steps_at(range, rung);
}

int digits_of(std::int64_t number) {
  return static_cast<int>(std::to_string(std::abs(number)).size());
}

/// `number` times 10^exponent, written out.
std::string decimal_text(std::int64_t number, int exponent) {
  return with_minus_signs(fmt::format(
      "{:.{}f}", static_cast<double>(number) * std::pow(10, exponent), std::max(0, -exponent)));
}

/// The leading digits that ticks share, if they make the labels too long. Otherwise 0.
std::int64_t shared_part(const Steps& steps) {
  if (std::max(digits_of(steps.first), digits_of(steps.last)) <= max_digits) {
    return 0;
  }
  const std::int64_t unit = std::llround(std::pow(10, digits_of(steps.last - steps.first) + 1));
  return (steps.first > 0 ? steps.last : steps.first) / unit * unit;
}

}  // namespace

Ticks round_ticks(const ColourRange& range, int most) {
  const Steps steps = choose_steps(range, std::max(most, 2));
  const double unit = std::pow(10, steps.exponent);
  const std::int64_t offset = shared_part(steps);
  const int digits = std::max(digits_of(steps.first - offset), digits_of(steps.last - offset));
  const bool fits = digits + steps.exponent <= max_digits && -steps.exponent < max_digits;
  const int power = fits ? 0 : digits - 1 + steps.exponent;

  Ticks ticks;
  for (std::int64_t number = steps.first; number <= steps.last; number += steps.stride) {
    const double share =
        (static_cast<double>(number) * unit - range.low) / (range.high - range.low);
    ticks.marks.push_back(
        {std::clamp(share, 0.0, 1.0), decimal_text(number - offset, steps.exponent - power)});
  }
  if (power != 0) {
    ticks.scale = times_power_of_ten(power);
  }
  if (offset != 0) {
    ticks.scale += fmt::format("{}{} {}", power != 0 ? " " : "", offset > 0 ? "+" : "−",
                               number_text(std::abs(static_cast<double>(offset)) * unit, 14));
  }
  return ticks;
}

}  // namespace surfheat
