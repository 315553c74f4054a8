#include "sim/measurements.hpp"

#include <algorithm>

#include "sim/history.hpp"
#include "sim/state_archive.hpp"

namespace surfheat {

Measurements::Measurements(std::vector<MeasuredCurve> curves,
                           const std::vector<std::string>& columns)
    : curves_(std::move(curves)), columns_(curves_.size()), readings_(curves_.size()) {
  for (std::size_t i = 0; i < curves_.size(); ++i) {
    const MeasuredCurve& curve = curves_[i];
    for (const std::string& name : curve.columns()) {
      columns_[i].push_back(
          find_column(columns, name, curve.key + (curve.model ? ".model" : ".column")));
    }
    for (std::size_t k = 0; k < curve.times.size(); ++k) {
      points_.push_back({curve.times[k], i, curve.values[k]});
    }
  }
  std::ranges::stable_sort(points_, {}, &Point::time);
}

double Measurements::next_time() const {
  return compared_ < points_.size() ? points_[compared_].time : HUGE_VAL;
}

void Measurements::compare(double time, std::span<const double> row) {
  for (; compared_ < points_.size() && Schedule::is_same_time(next_time(), time); ++compared_) {
    const Point& point = points_[compared_];
    std::vector<double>& readings = readings_[point.curve];
    const std::size_t first = readings.size();
    for (const std::size_t column : columns_[point.curve]) {
      readings.push_back(row[column]);
    }
    squares_ += std::pow(
        curves_[point.curve].modelled(point.time, readings.data() + first) - point.value, 2);
  }
}

std::optional<double> Measurements::misfit() const {
  return compared_ > 0 ? std::optional(std::sqrt(squares_ / static_cast<double>(compared_)))
                       : std::nullopt;
}

void Measurements::serialize(StateArchive& archive) {
  archive.number("measured.count", compared_);
  archive.number("measured.squares", squares_);
}

}  // namespace surfheat
