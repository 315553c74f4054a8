#include "sim/wall/thin_wall_gauge.hpp"

#include <algorithm>
#include <numbers>

#include "sim/assembly/assembly.hpp"
#include "sim/extremes.hpp"

namespace surfheat {
namespace {

constexpr std::size_t sampled_wall_rows = 512;

template <class ErrorAt>
WallError worst_of(const std::vector<Index>& rows, const std::vector<Index>& unknown_of_row,
                   const ErrorAt& error_at) {
  WallError worst;
  for (const Index row : rows) {
    if (const double kelvins = error_at(row); kelvins > worst.kelvins) {
      worst = {kelvins, unknown_of_row[row]};
    }
  }
  return worst;
}

}  // namespace

ThinWallGauge::ThinWallGauge(const Problem& problem, const WallPlan& plan,
                             const PackedPhysics& physics, const Assembly& assembly,
                             std::vector<bool> is_at_jumps)
    : kelvin_offset_(physics.kelvin_offset),
      unknown_of_row_(assembly.order.vertex_of_row.to_vector()),
      conductances_(assembly.order.to_rows(plan.conductances)),
      crossings_(assembly.order.to_rows(assembly.capacity)),
      is_at_jumps_(problem.time.steady ? std::move(is_at_jumps) : std::vector<bool>()) {
  parallel_for(crossings_.size(), [&](std::size_t row) { crossings_[row] /= conductances_[row]; });
  slowest_crossing_ =
      extremes_over(crossings_.size(), [&](std::size_t row) { return crossings_[row]; }).highest;
  for (Index i = 0; i < count_of(problem.conditions); ++i) {
    const PackedTerm& term = physics.conditions[i];
    const bool is_in_doubt = std::ranges::any_of(
        plan.doubts, [&](const auto& pair) { return pair[0] == i || pair[1] == i; });
    if (term.law == Law::fixed && plan.places[i] == WallPlace::throughout && !is_in_doubt) {
      // Both faces are held.
      std::ranges::for_each(term.rows, [&](Index row) { conductances_[row] = HUGE_VAL; });
    }
    if (!is_load(term.law) || plan.places[i] == WallPlace::throughout) {
      continue;
    }
    loads_.emplace_back(i, term, plan.places[i], assembly.radiation.front_shares[i], is_in_doubt,
                        problem.conditions[i].sun.has_value());
    for (std::size_t site = 0; site < term.rows.size();
         site += term.rows.size() / sampled_wall_rows + 1) {
      sample_.push_back(term.rows[site]);
    }
  }
}

std::array<double, 2> ThinWallGauge::watts_of(const Load& load, Index site,
                                              const TimeLevel& time_level, double temperature,
                                              const std::vector<SiteIrradiation>& irradiation,
                                              const OtherFields& fields) const {
  const double strength =
      load.term.weights[site] * load.value.at(time_level, site, temperature, fields);
  double drive = load.is_sunlight ? 0 : 1;
  if (load.term.law != Law::source) {
    const double ambient = load.ambient.at(time_level, site, temperature);
    drive = load.term.law == Law::convection
                ? ambient - temperature
                : std::pow(ambient + kelvin_offset_, 4) - std::pow(temperature + kelvin_offset_, 4);
  }
  const double share = !load.front_shares.empty()            ? load.front_shares[site]
                       : load.place == WallPlace::both_faces ? 0.5
                       : load.place == WallPlace::front      ? 1
                                                             : 0;
  double on_front = share * drive;
  if (!irradiation.empty() && !irradiation[load.condition].total.empty()) {
    drive += irradiation[load.condition].total[site];
    on_front += irradiation[load.condition].on_front[site];
  }
  return {strength * on_front, strength * (drive - on_front)};
}

double ThinWallGauge::offset_at(Index row, const TimeLevel& time_level,
                                std::optional<double> temperature,
                                const std::vector<SiteIrradiation>& irradiation,
                                const OtherFields& fields) const {
  double front = 0;
  double back = 0;
  double either = 0;
  for (const Load& load : loads_) {
    const std::vector<Index>& rows = load.term.rows;
    const auto found = std::ranges::lower_bound(rows, row);
    if (found == rows.end() || *found != row ||
        (!temperature && (load.term.law != Law::source || load.term.value.uses_temperature ||
                          load.term.value.fields_read() != 0))) {
      continue;
    }
    const auto [into_front, into_back] =
        watts_of(load, static_cast<Index>(found - rows.begin()), time_level,
                 temperature.value_or(0), irradiation, fields);
    if (load.is_in_doubt) {
      either += std::abs(into_front + into_back);
    } else {
      front += into_front;
      back += into_back;
    }
  }
  if (!is_at_jumps_.empty() && is_at_jumps_[unknown_of_row_[row]]) {
    return (std::min(std::abs(front), std::abs(back)) / 2 + either / 3) / conductances_[row];
  }
  return (std::max(std::abs(2 * front - back), std::abs(2 * back - front)) / 6 + either / 3) /
         conductances_[row];
}

WallError ThinWallGauge::error_of(const Temperatures& temperatures, const TimeLevel& time_level,
                                  const std::vector<SiteIrradiation>& irradiation) const {
  const double* const stored = temperatures.stored_by_row;
  std::vector<Index> rows = sample_;
  for (const double sign : {-1, 1}) {
    const Index extreme = parallel_reduce(
        temperatures.rows, Index{0}, [](Index row) { return row; },
        [&](Index a, Index b) { return sign * stored[b] > sign * stored[a] ? b : a; });
    constexpr auto reach = static_cast<Index>(sampled_wall_rows / 2);
    for (Index row = std::max(extreme - reach, 0);
         row < std::min(extreme + reach, temperatures.rows); ++row) {
      rows.push_back(row);
    }
  }
  return worst_of(rows, unknown_of_row_, [&](Index row) {
    return offset_at(row, time_level, temperatures.scale.temperature(stored[row]), irradiation,
                     {stored + row, temperatures.field_stride});
  });
}

// A pulse much shorter than the crossing leaves the slowest mode with twice its mean rise.
WallError ThinWallGauge::error_after_pulse(const TimeLevel& time_level, double duration,
                                           double seconds) const {
  return worst_of(sample_, unknown_of_row_, [&](Index row) {
    return offset_at(row, time_level, std::nullopt) *
           std::min(1.0, 6 * duration / crossings_[row]) *
           std::exp(-std::numbers::pi * std::numbers::pi * seconds / crossings_[row]);
  });
}

}  // namespace surfheat
