#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/domain.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// When and where something first happened. Of vertices that tie, it has the first.
struct Event {
  double time = 0;
  /// In the user's order.
  Index vertex = no_index;
};

struct PeakSummary {
  /// The highest of all, and when and where that was.
  double temperature = 0;
  Event peak;
  /// For each of Problem::thresholds: nothing if no vertex has reached it.
  std::vector<std::optional<Event>> arrivals;
};

/// A back end's PeakRecords on the host, read for each unknown. It owns nothing.
class Peaks {
 public:
  /// `field` is any of that back end's, for its order and scale.
  Peaks(const double* columns, const Temperatures& field, std::span<const Threshold> thresholds)
      : columns_(columns), field_(field), thresholds_(thresholds) {}

  /// Of "peak_temperature", "peak_time", or a threshold's field. Throws std::invalid_argument for
  /// any other name.
  Index column_of(std::string_view name) const;
  /// A temperature, or seconds.
  double at(Index column, Index unknown) const;

  PeakSummary summary(const Domain& domain) const;

 private:
  const double* columns_;
  Temperatures field_;
  std::span<const Threshold> thresholds_;
};

}  // namespace surfheat
