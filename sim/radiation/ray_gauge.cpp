#include "sim/radiation/ray_gauge.hpp"

#include <algorithm>
#include <cmath>

#include "sim/coupled_solver.hpp"
#include "sim/state_archive.hpp"

namespace surfheat {

RayGauge::RayGauge(HeatEquation& equation, const RadiantLoads& loads,
                   std::vector<double> capacity_by_row)
    : equation_(equation), loads_(loads), capacity_(std::move(capacity_by_row)) {}

void RayGauge::judge(double time, const Field& field, const Temperatures& temperatures,
                     bool is_steady) {
  // The difference is once the error from the patches, and twice that from the noise.
  constexpr double own_share = 1 / 1.5;
  Field& change = equation_.scratch();
  const double gross = equation_.rate(time, field, change, Linearise::all).gross;
  const TimeLevel time_level = equation_.schedule().at(time);
  const auto absorbed = [&](Fineness fineness) {
    return loads_.absorbed(temperatures, time_level, equation_.physics().irradiation(fineness));
  };
  const RadiantLoads::Watts fine = absorbed(Fineness::fine);
  RadiantLoads::Watts rough = absorbed(Fineness::rough);
  for (std::size_t i = 0; i < fine.by_condition.size(); ++i) {
    watts_ = std::max(watts_, own_share * std::abs(rough.by_condition[i] - fine.by_condition[i]));
    // In full equilibrium only rounding flows.
    throughput_ = std::max({throughput_, gross / 2, 1e-6 * fine.by_condition[i]});
  }
  if (!is_steady && time == 0) {
    return;
  }
  std::vector<double>& rates = rough.by_row;
  parallel_for(rates.size(), [&](std::size_t row) {
    rates[row] = (rates[row] - fine.by_row[row]) / (capacity_[row] * equation_.scale().unit);
  });
  Backend& backend = equation_.backend();
  backend.upload(rates, change);
  if (!solver_) {
    solver_ = make_solver(equation_);
  }
  if (solver_->solve(is_steady ? 0 : 1 / time, change, change, {.relative = 0.1}).converged) {
    kelvins_ = std::max(
        kelvins_, own_share * equation_.scale().unit * backend.statistics(change).magnitude());
  }
}

double RayGauge::share(double span) const {
  return std::max(span > 0 ? kelvins_ / span : 0, throughput_ > 0 ? watts_ / throughput_ : 0);
}

void RayGauge::serialize(StateArchive& archive) {
  archive.number("ray_error.kelvins", kelvins_);
  archive.number("ray_error.watts", watts_);
  archive.number("ray_error.throughput", throughput_);
}

}  // namespace surfheat
