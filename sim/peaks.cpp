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

/// The least `rank_of(unknown, vertex)` over the user's vertices, and then a solid's `cells`.
template <class RankOf>
Rank best_vertex(const Domain& domain, Index cells, const RankOf& rank_of) {
  const std::vector<Index>& unknown_of = domain.clean().vertex_of;
  const Index vertices = count_of(unknown_of);
  return parallel_reduce(
      vertices + cells, unranked,
      [&](Index vertex) {
        const Index site = vertex < vertices ? unknown_of[vertex]
                                             : vertex - vertices + domain.mesh().vertex_count();
        return site == no_index ? unranked : rank_of(site, vertex);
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
  if (name == "cem43") {
    return PeakRecords::first_level_column + count_of(thresholds_);
  }
  const auto threshold = std::ranges::find(thresholds_, name, &Threshold::name);
  if (threshold == thresholds_.end()) {
    throw std::invalid_argument("the run has no field " + std::string(name));
  }
  return PeakRecords::first_level_column + static_cast<Index>(threshold - thresholds_.begin());
}

double Peaks::of_site(Index column, Index site) const {
  return columns_[static_cast<std::size_t>(column) * field_.rows + field_.row_of_unknown[site]];
}

double Peaks::stored_peak(Index site) const {
  return enthalpy_.temperature(of_site(PeakRecords::peak_column, site),
                               field_.row_of_unknown[site]);
}

double Peaks::at(Index column, Index unknown) const {
  const bool is_peak = column < PeakRecords::first_level_column;
  const bool is_arrival =
      !is_peak && column < PeakRecords::first_level_column + count_of(thresholds_);
  const auto rank = [&](Index site) {
    const double value = of_site(is_peak ? PeakRecords::peak_column : column, site);
    if (is_arrival && thresholds_[column - PeakRecords::first_level_column].is_return) {
      // A layer without a time is still above, if it ever was.
      const double level = thresholds_[column - PeakRecords::first_level_column].temperature;
      return std::isnan(value) ? (field_[site] > level ? -HUGE_VAL : HUGE_VAL) : -value;
    }
    return is_arrival ? std::fmin(value, HUGE_VAL) : -value;
  };
  Index best = unknown;
  for (int layer = 1; layer < wall_layers_; ++layer) {
    const Index site = unknown + layer * (field_.count / wall_layers_);
    best = rank(site) < rank(best) ? site : best;
  }
  return column == PeakRecords::peak_column ? field_.scale.temperature(stored_peak(best))
                                            : of_site(column, best);
}

PeakSummary Peaks::summary(const Domain& domain) const {
  const Index cells = field_.count / wall_layers_ - domain.mesh().vertex_count();
  const auto [depth, peak_time, hottest] =
      best_vertex(domain, cells, [&](Index unknown, Index vertex) {
        return Rank{-at(PeakRecords::peak_column, unknown), at(PeakRecords::time_column, unknown),
                    vertex};
      });
  PeakSummary summary{-depth, {peak_time, hottest}};
  for (const Threshold& threshold : thresholds_) {
    const Index column = column_of(threshold.name);
    const auto [level, time, first] = best_vertex(domain, cells, [&](Index unknown, Index vertex) {
      const double arrival = at(column, unknown);
      return std::isnan(arrival) ? unranked : Rank{0, arrival, vertex};
    });
    summary.arrivals.push_back(first == no_index ? std::nullopt
                                                 : std::optional(Event{time, first}));
  }
  return summary;
}

}  // namespace surfheat
