#include "sim/peaks.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <tuple>

#include "core/parallel.hpp"
#include "kernels/peaks/peak_records.hpp"

namespace surfheat {
namespace {

/// The least of these wins: the first number, then the time, then the vertex.
using Rank = std::tuple<double, double, Index>;

constexpr Rank unranked{HUGE_VAL, HUGE_VAL, no_index};

/// The least `rank_of(unknown, vertex)` over the user's vertices.
template <class RankOf>
Rank best_vertex(const Domain& domain, const RankOf& rank_of) {
  const std::vector<Index>& unknown_of = domain.clean().vertex_of;
  return parallel_reduce(
      count_of(unknown_of), unranked,
      [&](Index vertex) {
        return unknown_of[vertex] == no_index ? unranked : rank_of(unknown_of[vertex], vertex);
      },
      [](const Rank& a, const Rank& b) { return std::min(a, b); });
}

}  // namespace

Index Peaks::column_of(std::string_view name) const {
  if (name == "peak_temperature") {
    return PeakRecords::peak_column;
  }
  if (name == "peak_time") {
    return PeakRecords::time_column;
  }
  const auto threshold = std::ranges::find(thresholds_, name, &Threshold::name);
  if (threshold == thresholds_.end()) {
    throw std::invalid_argument("the run has no field " + std::string(name));
  }
  return PeakRecords::first_level_column + static_cast<Index>(threshold - thresholds_.begin());
}

double Peaks::at(Index column, Index unknown) const {
  const double value =
      columns_[static_cast<std::size_t>(column) * field_.count + field_.row_of_unknown[unknown]];
  return column == PeakRecords::peak_column ? field_.scale.temperature(value) : value;
}

PeakSummary Peaks::summary(const Domain& domain) const {
  const auto [depth, peak_time, hottest] = best_vertex(domain, [&](Index unknown, Index vertex) {
    return Rank{-at(PeakRecords::peak_column, unknown), at(PeakRecords::time_column, unknown),
                vertex};
  });
  PeakSummary summary{-depth, {peak_time, hottest}};
  for (const Threshold& threshold : thresholds_) {
    const Index column = column_of(threshold.name);
    const auto [level, time, first] = best_vertex(domain, [&](Index unknown, Index vertex) {
      const double arrival = at(column, unknown);
      return std::isnan(arrival) ? unranked : Rank{0, arrival, vertex};
    });
    summary.arrivals.push_back(first == no_index ? std::nullopt
                                                 : std::optional(Event{time, first}));
  }
  return summary;
}

}  // namespace surfheat
