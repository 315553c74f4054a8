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
  /// In the user's order. A solid's cells count on from the last.
  Index vertex = no_index;
};

struct PeakSummary {
  /// The highest of all, and when and where that was.
  double temperature = 0;
  Event peak;
  /// For each of Problem::thresholds: nothing if no vertex has reached it.
  std::vector<std::optional<Event>> arrivals;
};

/// A back end's PeakRecords on the host, read for each site. It owns nothing.
class Peaks {
 public:
  /// `field` is any of that back end's, for its order and scale.
  Peaks(const double* columns, const Temperatures& field, std::span<const Threshold> thresholds,
        int wall_layers = 1, const EnthalpyView& enthalpy = {})
      : columns_(columns),
        field_(field),
        thresholds_(thresholds),
        wall_layers_(wall_layers),
        enthalpy_(enthalpy) {}

  /// Of "peak_temperature", "peak_time", "cem43", or a threshold's field. Throws
  /// std::invalid_argument for any other name.
  Index column_of(std::string_view name) const;
  /// A temperature, seconds, or minutes of dose. In a thick wall, an unknown has those of its
  /// hottest layer, or of the first to get there, or of the last to get back.
  double at(Index column, Index unknown) const;

  /// A site's highest temperature, as stored.
  double stored_peak(Index site) const;

  PeakSummary summary(const Domain& domain) const;

 private:
  double of_site(Index column, Index site) const;

  const double* columns_;
  Temperatures field_;
  std::span<const Threshold> thresholds_;
  int wall_layers_;
  EnthalpyView enthalpy_;
};

}  // namespace surfheat
