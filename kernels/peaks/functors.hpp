#pragma once

#include <cmath>
#include <cstddef>

#include "core/index.hpp"
#include "kernels/peaks/cubic.hpp"
#include "kernels/peaks/peak_records.hpp"

namespace surfheat::functors {

/// A DenseOutput, as a kernel sees it.
template <class Real>
struct DenseOutputView {
  double from;
  double to;
  const Real* start;
  const Real* end;
  const Real* start_rate;
  const Real* end_rate;
  /// Zero in fixed rows.
  const Real* inverse_capacity;

  SURFHEAT_HOST_DEVICE HermiteCubic of(Index row) const {
    const double first = start[row];
    const double last = end[row];
    if (end_rate == nullptr || inverse_capacity[row] == 0) {
      return {first, last, last - first, last - first};
    }
    return {first, last, (to - from) * start_rate[row], (to - from) * end_rate[row]};
  }

  /// Never after `to`, however it rounds.
  SURFHEAT_HOST_DEVICE double time_at(double share) const { return to - (1 - share) * (to - from); }
};

struct RecordsView {
  double* columns;
  /// Of each row, at time 0.
  double* first_values;
  const PeakLevel* levels;
  Index level_count;
  Index rows;

  SURFHEAT_HOST_DEVICE double& at(Index column, Index row) const {
    return columns[static_cast<std::size_t>(column) * rows + row];
  }
  SURFHEAT_HOST_DEVICE double& arrival(Index level, Index row) const {
    return at(PeakRecords::first_level_column + level, row);
  }
};

template <class Real>
struct StartRecords {
  RecordsView records;
  const Real* field;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const double value = field[row];
    records.first_values[row] = value;
    records.at(PeakRecords::peak_column, row) = value;
    for (Index i = 0; i < records.level_count; ++i) {
      const PeakLevel level = records.levels[i];
      records.arrival(i, row) = level.sign * value >= level.sign * level.value ? 0 : NAN;
    }
  }
};

template <class Real>
struct RecordStep {
  RecordsView records;
  DenseOutputView<Real> step;
  double least_rise;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    const HermiteCubic course = step.of(row);
    const HermiteCubic::Point top = course.top();
    if (double& peak = records.at(PeakRecords::peak_column, row); top.value > peak) {
      peak = top.value;
      if (peak > records.first_values[row] + least_rise) {
        records.at(PeakRecords::time_column, row) = step.time_at(top.share);
      }
    }
    for (Index i = 0; i < records.level_count; ++i) {
      if (double& arrival = records.arrival(i, row); std::isnan(arrival)) {
        const PeakLevel level = records.levels[i];
        const HermiteCubic toward = course.times(level.sign);
        const HermiteCubic::Point nearest = level.sign > 0 ? top : toward.top();
        if (const double goal = level.sign * level.value; nearest.value >= goal) {
          arrival = step.time_at(toward.crossing(goal, nearest.share));
        }
      }
    }
  }
};

template <class Real>
struct CubicTerm {
  using Result = double;

  DenseOutputView<Real> step;

  SURFHEAT_HOST_DEVICE Result operator()(Index row) const {
    const double size = std::fabs(step.of(row).cubic_term());
    return std::isnan(size) ? HUGE_VAL : size;
  }
  SURFHEAT_HOST_DEVICE static Result merge(Result a, Result b) { return a > b ? a : b; }
};

}  // namespace surfheat::functors
