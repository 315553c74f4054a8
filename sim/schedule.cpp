#include "sim/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "core/errors.hpp"

namespace surfheat {
namespace {

/// The few roundings that go into the time of a frame, or of a breakpoint in a later period.
double slack_at(double time) {
  return 8 * std::numeric_limits<double>::epsilon() * time;
}

void limit_breakpoints(double breakpoints, const std::string& key, const char* source) {
  constexpr double most_breakpoints = 1e7;
  if (breakpoints > most_breakpoints) {
    throw SettingError(key,
                       fmt::format("the {} repeats so fast that the run has {:.2g} corners, and "
                                   "the limit is {:g}; use its mean",
                                   source, breakpoints, most_breakpoints));
  }
}

}  // namespace

double uneven_time(double end_time, int index) {
  return end_time * std::fmod(index * std::numbers::phi, 1);
}

Index Schedule::add(const Table& table, double scale, const std::string& key) {
  if (table.period) {
    limit_breakpoints(end_time_ / *table.period * static_cast<double>(table.knots.size()), key,
                      "table");
  }
  uniforms_.push_back({table, scale});
  return count_of(uniforms_) - 1;
}

Index Schedule::add(Bytecode formula_of_time, double scale) {
  std::vector<std::pair<std::size_t, Index>> tables;
  for (std::size_t i = 0; i < formula_of_time.size(); ++i) {
    if (formula_of_time[i].reads(Variable::table)) {
      tables.emplace_back(i, slot_of(formula_of_time[i].table, "parameters"));
    }
  }
  uniforms_.push_back({std::move(formula_of_time), scale, {}, std::move(tables)});
  return count_of(uniforms_) - 1;
}

Index Schedule::slot_of(const Table* table, const std::string& key) {
  const auto found = slots_.find(table);
  return found != slots_.end() ? found->second : slots_[table] = add(*table, 1, key);
}

void Schedule::watch(Bytecode formula, std::vector<VariableBox> boxes, const std::string& key) {
  for (const Instruction& step : formula) {
    if (step.reads(Variable::table)) {
      slot_of(step.table, key);
    }
  }
  watched_.push_back({{std::move(formula), Variable::time, {0, end_time_}, std::move(boxes)}, key});
  limit_breakpoints(watched_.back().scan.repeats(), key, "formula");
}

void Schedule::Watched::check_stretch(double time, double end) const {
  // A few thousand times the spacing of doubles.
  const double shortest = 5e-13 * time;
  if (end - time < shortest &&
      scan.has_pulse_between(time - 100 * shortest, time + 100 * shortest)) {
    throw SettingError(
        key, fmt::format(
                 "the pulse at t = {:.8g} s is shorter than the {:.1g} s that the clock resolves "
                 "there; give its joules over a longer time",
                 time, shortest));
  }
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
  // Even at 0, where "t > 0" switches.
  const double just_after = time + std::max(slack_at(time), 1e-100);
  next_breakpoint_ = end_time_;
  for (auto& [source, scale, piece, tables] : uniforms_) {
    if (const auto* table = std::get_if<Table>(&source)) {
      piece = piece_at(*table, just_after);
      next_breakpoint_ = std::min(next_breakpoint_, std::max(piece.end, just_after));
    }
  }
  // A little past the breakpoint, since a frame's time may stand for it.
  smooth_ = {0, std::max(next_breakpoint_ + 2 * slack_at(next_breakpoint_), just_after)};
  for (const Watched& formula : watched_) {
    const FormulaScan& scan = formula.scan;
    smooth_.low = scan.switches_between(time, just_after) ? just_after : smooth_.low;
    smooth_.high = scan.last_before_switch(just_after, smooth_.high);
    formula.check_stretch(time, smooth_.high);
  }
  next_breakpoint_ = std::min(next_breakpoint_, std::nextafter(smooth_.high, HUGE_VAL));
}

bool Schedule::is_same_time(double a, double b) {
  return std::abs(a - b) <= slack_at(std::min(a, b));
}

double Schedule::resolved_until(double from, double to) const {
  const double first = std::max(from, smooth_.low);
  const double last = std::min(to, smooth_.high);
  double end = last;
  for (const Watched& formula : watched_) {
    const FormulaScan::Stretch stretch = formula.scan.resolved_stretch(first, end);
    end = stretch.end;
    formula.check_stretch(first, stretch.has_leap ? first : end);
  }
  return end < last ? end : to;
}

double Schedule::end_for_suns(double from, double to) const {
  const auto time_level_at = [this](double time) { return at(time); };
  for (const SunPath& sun : suns_) {
    const double step = sun.longest_step(time_level_at, from, to, 1e-6 * end_time_);
    to = sun.last_bend(time_level_at, from, step < to - from ? from + step : to);
  }
  return to;
}

TimeLevel Schedule::at(double time) const {
  TimeLevel time_level{time};
  time_level.uniforms.reserve(uniforms_.size());
  for (const auto& [source, scale, piece, tables] : uniforms_) {
    if (const auto* formula = std::get_if<Bytecode>(&source)) {
      // Its tables are on the pieces entered too.
      Bytecode resolved = tables.empty() ? Bytecode() : *formula;
      for (const auto& [place, slot] : tables) {
        resolved[place] = {.constant = time_level.uniforms[slot]};
      }
      time_level.uniforms.push_back(
          scale *
          interpret(tables.empty() ? *formula : resolved,
                    {.time = std::clamp(time, smooth_.low, smooth_.high), .controls = controls_}));
    } else {
      const auto [start, end, first, last] = piece;
      const double share = first == last ? 0 : std::clamp((time - start) / (end - start), 0.0, 1.0);
      time_level.uniforms.push_back(scale * std::lerp(first, last, share));
    }
  }
  return time_level;
}

}  // namespace surfheat
