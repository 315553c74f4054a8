#include "sim/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

/// The few roundings that go into the time of a frame, or of a corner in a later period.
double slack_at(double time) {
  return 8 * std::numeric_limits<double>::epsilon() * time;
}

}  // namespace

Index Schedule::add(const Value& value) {
  constexpr double most_corners = 1e7;
  if (const auto* table = std::get_if<Table>(&value.source); table != nullptr && table->period) {
    const double corners = end_time_ / *table->period * static_cast<double>(table->knots.size());
    if (corners > most_corners) {
      throw SettingError(value.key, fmt::format("the table repeats so fast that the run has {:.2g} "
                                                "corners, and the limit is {:g}; use its mean",
                                                corners, most_corners));
    }
  }
  values_.push_back(value);
  pieces_.emplace_back();
  return count_of(values_) - 1;
}

Schedule::Piece Schedule::piece_at(const Table& table, double time) {
  const double period = table.period.value_or(HUGE_VAL);
  const double offset = table.period ? std::floor(time / period) * period : 0;
  const std::vector<double>& knots = table.knots;
  const auto next =
      static_cast<std::size_t>(std::ranges::upper_bound(knots, time - offset) - knots.begin());
  const std::vector<double>& values = table.values;
  if (next == 0) {
    return {offset, offset + knots.front(), values.front(), values.front()};
  }
  if (next == knots.size()) {
    return {offset, offset + period, values.back(), values.back()};
  }
  return {offset + knots[next - 1], offset + knots[next], values[next - 1],
          values[table.interpolation == Interpolation::step ? next - 1 : next]};
}

void Schedule::enter(double time) {
  next_corner_ = end_time_;
  for (std::size_t slot = 0; slot < values_.size(); ++slot) {
    if (const auto* table = std::get_if<Table>(&values_[slot].source)) {
      pieces_[slot] = piece_at(*table, time + slack_at(time));
      next_corner_ = std::min(next_corner_, std::max(pieces_[slot].end, time + slack_at(time)));
    }
  }
}

bool Schedule::is_same_time(double a, double b) {
  return std::abs(a - b) <= slack_at(std::min(a, b));
}

Moment Schedule::at(double time) const {
  Moment moment{time, std::vector<double>(values_.size())};
  for (std::size_t slot = 0; slot < values_.size(); ++slot) {
    const Value& value = values_[slot];
    if (std::holds_alternative<Table>(value.source)) {
      const auto [start, end, first, last] = pieces_[slot];
      const double share = first == last ? 0 : std::clamp((time - start) / (end - start), 0.0, 1.0);
      moment.uniforms[slot] = value.scale * std::lerp(first, last, share);
    } else {
      moment.uniforms[slot] = value.scale * std::get<Expression>(value.source)({.time = time});
    }
  }
  return moment;
}

}  // namespace surfheat
