#include "sim/stepping/peak_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/ranges.hpp"
#include "sim/state_archive.hpp"

namespace surfheat {
namespace {

/// In tolerances, of the ten that a peak may be off by.
constexpr double interpolation_error = 4;

/// A mode that decays at any rate strays from the cubic by less than this share of the cubic's
/// highest term. One that dies at once comes closest.
constexpr double error_per_cubic_term = 4.0 / 27;

/// In tolerances. A smaller rise may be the solver's own error, and does not move a peak's time.
constexpr double least_rise = 0.01;

std::vector<PeakLevel> levels_of(const Problem& problem, const StoredScale& scale) {
  std::vector<PeakLevel> levels;
  levels.reserve(problem.thresholds.size());
  for (const Threshold& threshold : problem.thresholds) {
    levels.push_back({scale.stored(threshold.temperature), threshold.is_for_cooling ? -1.0 : 1.0, 0,
                      threshold.is_return});
  }
  if (problem.follows_dose) {
    const bool is_kelvin = problem.temperature_unit == TemperatureUnit::kelvin;
    levels.push_back({scale.stored(43 + (is_kelvin ? ranges::celsius_zero : 0)), 1, scale.unit});
  }
  return levels;
}

/// A fixed value's formula may jump at a time that depends on place, and then no step is short
/// enough to be straight.
double least_bent_step(const Problem& problem, const EquationTraits& traits, double tolerance) {
  if (traits.is_straight_between_breakpoints ||
      std::ranges::count(problem.conditions, ConditionType::fixed, &Condition::type) == 0) {
    return HUGE_VAL;
  }
  return 1e-6 * tolerance * problem.time.frame_times.back();
}

}  // namespace

PeakTracker::PeakTracker(HeatEquation& equation, const Field& field,
                         const std::vector<const Problem*>& problems, double tolerance)
    : equation_(equation),
      tolerance_(tolerance),
      end_time_(problems.front()->time.frame_times.back()),
      followed_(problems.size()),
      start_(equation.backend().make_field()),
      start_rate_(equation.backend().make_field()) {
  for (int i = 0; i < count_of(problems); ++i) {
    if (const Problem& problem = *problems[i]; problem.follows_peaks) {
      const std::vector<PeakLevel> levels = levels_of(problem, equation.scale());
      const EnthalpyView enthalpy = i == 0 ? equation.physics().enthalpy() : EnthalpyView{};
      followed_[i] = {
          equation.backend().make_peak_records(equation.rows_of(i), field, enthalpy, levels),
          PeakRecords::first_level_column + levels.size(),
          equation.statistics(field, i).magnitude()};
      least_bent_step_ =
          std::min(least_bent_step_, least_bent_step(problem, equation.traits(), tolerance));
    }
  }
  equation.backend().combine({{1, field}}, start_);
  equation.rate(0, field, start_rate_);
}

void PeakTracker::serialize(StateArchive& archive) {
  for (int i = 0; i < count_of(followed_); ++i) {
    if (const auto& [records, columns, magnitude] = followed_[i]; records) {
      archive.of_field(i, equation_.rows_of(i).count).peaks("peaks.records", *records, columns);
    }
  }
  archive.number("peaks.time", time_);
  archive.field("peaks.start", start_);
  archive.field("peaks.start_rate", start_rate_);
}

void PeakTracker::enter(double time, const Field& field) {
  record_straight(time, field, nullptr);
  equation_.rate(time, field, start_rate_);
}

double PeakTracker::excess(double time, const Field& field, const Field& rate, double span) {
  if (is_instant(time)) {
    return 0;
  }
  const Field* bend = time - time_ > least_bent_step_ ? &bend_of_fixed_rows(time, field) : nullptr;
  double excess = 0;
  for (int i = 0; i < count_of(followed_); ++i) {
    if (!followed_[i].records) {
      continue;
    }
    const double own_span = equation_.traits().is_coupled() ? equation_.scale_of(i) : span;
    double error = error_per_cubic_term * followed_[i].records->cubic_term(
                                              {time_, time, start_, field, start_rate_, rate});
    if (bend != nullptr) {
      error = std::max(error,
                       equation_.backend().statistics_in(equation_.rows_of(i), *bend).magnitude());
    }
    excess = std::max(excess, error / std::max(interpolation_error * tolerance_ * own_span,
                                               8 * rounding(followed_[i], own_span)));
  }
  return excess;
}

void PeakTracker::record(double time, const Field& field, const Field& rate) {
  if (is_instant(time)) {
    record_straight(time, field, rate);
  } else {
    record_course({time_, time, start_, field, start_rate_, rate}, rate);
  }
}

void PeakTracker::record_straight(double time, const Field& field, const Field& rate) {
  record_course({time_, time, start_, field, nullptr, nullptr}, rate);
}

void PeakTracker::record_course(const DenseOutput& step, const Field& rate) {
  for (int i = 0; i < count_of(followed_); ++i) {
    if (const double span = equation_.span({}, i); followed_[i].records) {
      followed_[i].records->record(
          step, std::max(least_rise * tolerance_ * span, 8 * rounding(followed_[i], span)));
    }
  }
  time_ = step.to;
  equation_.backend().combine({{1, step.end}}, start_);
  if (rate) {
    equation_.backend().combine({{1, rate}}, start_rate_);
  }
}

bool PeakTracker::is_instant(double time) const {
  return time - time_ <= std::max(1e-12 * time, 1e-20 * end_time_);
}

const Field& PeakTracker::bend_of_fixed_rows(double time, const Field& field) {
  Backend& backend = equation_.backend();
  Field& middle = equation_.scratch();
  backend.combine({{0.5, start_}, {0.5, field}}, middle);
  equation_.impose((time_ + time) / 2, middle);
  backend.combine({{0.5, start_}, {0.5, field}, {-1, middle}}, middle);
  return middle;
}

double PeakTracker::rounding(const Followed& field, double span) const {
  const StoredScale& scale = equation_.scale();
  return equation_.traits().rounding * std::max(field.first_magnitude + span, 1e-24) +
         std::numeric_limits<double>::epsilon() * std::abs(scale.reference / scale.unit);
}

}  // namespace surfheat
