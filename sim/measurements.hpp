#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/model/problem.hpp"

namespace surfheat {

class StateArchive;

/// Compares a run's history with the measured curves, at their own times.
class Measurements {
 public:
  /// Throws SettingError for a column that the history lacks.
  Measurements(std::vector<MeasuredCurve> curves, const std::vector<std::string>& columns);

  /// Of the next one to compare, or infinite.
  double next_time() const;
  /// Takes all that are at the row's time.
  void compare(double time, std::span<const double> row);

  /// The root mean square distance, over all that have been compared.
  std::optional<double> misfit() const;
  /// By curve: the numbers in its columns, time after time. A saved state does not hold them.
  const std::vector<std::vector<double>>& readings() const { return readings_; }

  void serialize(StateArchive& archive);

 private:
  struct Point {
    double time;
    std::size_t curve;
    double value;
  };

  std::vector<MeasuredCurve> curves_;
  /// By curve, in the history.
  std::vector<std::vector<std::size_t>> columns_;
  /// Of all curves, by time.
  std::vector<Point> points_;
  std::vector<std::vector<double>> readings_;
  std::size_t compared_ = 0;
  double squares_ = 0;
};

}  // namespace surfheat
