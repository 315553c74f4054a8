#pragma once

#include <cmath>
#include <cstddef>

#include "core/index.hpp"
#include "kernels/peaks/cubic.hpp"
#include "kernels/peaks/peak_records.hpp"
#include "kernels/physics/enthalpy.hpp"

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
  /// The state rises with T, so its peaks and crossings are those of T, and it has no kinks.
  EnthalpyView enthalpy;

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
      records.arrival(i, row) =
          level.dose_unit > 0 ||
                  (!level.is_return &&
                   level.sign * value >= level.sign * records.enthalpy.state(level.value, row))
              ? 0
              : NAN;
    }
  }
};

/// The mean over a step of R^(43 - T), with R = 1/2 above 43 C and 1/4 below: the minutes at 43 C
/// that a minute is worth. Sapareto and Dewey, "Thermal Dose Determination in Cancer Therapy",
/// 1984.
SURFHEAT_HOST_DEVICE inline double mean_dose_rate(const HermiteCubic& course,
                                                  const PeakLevel& level,
                                                  const EnthalpyView& enthalpy, Index row) {
  // Two Gauss points are right to 2e-4 over a kelvin. The slopes bound how far a cubic runs.
  const double kelvins =
      level.dose_unit * (std::fabs(course.end - course.start) + std::fabs(course.start_slope) / 2 +
                         std::fabs(course.end_slope) / 2);
  const int pieces = kelvins < 255 ? 1 + static_cast<int>(kelvins) : 256;
  double sum = 0;
  for (int point = 0; point < 2 * pieces; ++point) {
    const int piece = point / 2;
    const double share = (piece + (point % 2 == 0 ? 0.2113248654051871 : 0.7886751345948129));
    const double above =
        level.dose_unit * (enthalpy.temperature(course(share / pieces), row) - level.value);
    // Beyond 1,000 C the dose would overflow.
    sum += std::exp2(above > 0 ? std::fmin(above, 960.0) : 2 * above);
  }
  return sum / (2 * pieces);
}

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
      const PeakLevel level = records.levels[i];
      if (double& arrival = records.arrival(i, row); level.dose_unit > 0) {
        arrival +=
            (step.to - step.from) / 60 * mean_dose_rate(course, level, records.enthalpy, row);
      } else if (level.is_return) {
        const double goal = records.enthalpy.state(level.value, row);
        if (course.end > goal) {
          arrival = NAN;
        } else if (course.start > goal || top.value > goal) {
          const HermiteCubic backward{course.end, course.start, -course.end_slope,
                                      -course.start_slope};
          arrival = step.time_at(1 - backward.crossing(goal, top.value > goal ? 1 - top.share : 1));
        }
      } else if (std::isnan(arrival)) {
        const HermiteCubic toward = course.times(level.sign);
        const HermiteCubic::Point nearest = level.sign > 0 ? top : toward.top();
        if (const double goal = level.sign * records.enthalpy.state(level.value, row);
            nearest.value >= goal) {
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
