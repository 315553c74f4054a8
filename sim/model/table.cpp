#include "sim/model/table.hpp"

#include <algorithm>

namespace surfheat {

double Table::at(double argument) const {
  argument = period ? bytecode::floored_remainder(argument, *period) : argument;
  const auto next = std::ranges::upper_bound(knots, argument);
  const auto row = std::max<std::ptrdiff_t>(next - knots.begin() - 1, 0);
  if (interpolation == Interpolation::step || next == knots.begin() || next == knots.end()) {
    return values[row];
  }
  return std::lerp(values[row], values[row + 1], (argument - next[-1]) / (*next - next[-1]));
}

std::pair<double, double> Table::bounds(double low, double high) const {
  const double offset = period ? std::floor(low / *period) * *period : 0;
  if (period && !(high - offset < *period)) {
    const auto [least, greatest] = std::ranges::minmax(values);
    return {least, greatest};
  }
  const auto row_after = [&](double argument) {
    return values.begin() + (std::ranges::upper_bound(knots, argument - offset) - knots.begin());
  };
  std::pair<double, double> found = std::minmax({at(low), at(high)});
  std::for_each(row_after(low), row_after(high), [&](double value) {
    found = {std::min(found.first, value), std::max(found.second, value)};
  });
  return found;
}

// The first value, and what each stretch between two rows adds to it.
std::vector<Instruction> Table::as_formula(const Instruction& argument) const {
  using enum Opcode;
  const auto number = [](double value) { return Instruction{.constant = value}; };
  std::vector code{number(values.front())};
  for (std::size_t row = 1; row < knots.size(); ++row) {
    const double from = knots[row - 1];
    const double to = knots[row];
    const double rise = values[row] - values[row - 1];
    if (interpolation == Interpolation::step || from == to) {
      code.insert(code.end(), {argument, number(to), {greater_equal}, number(rise)});
    } else {
      code.insert(code.end(), {argument,
                               number(from),
                               {max},
                               number(to),
                               {min},
                               number(from),
                               {subtract},
                               number(rise / (to - from))});
    }
    code.insert(code.end(), {{multiply}, {add}});
  }
  return code;
}

}  // namespace surfheat
