#include "sim/radiation/ray_gauge.hpp"

#include <algorithm>
#include <cmath>

#include "sim/solvers/coupled_solver.hpp"
#include "sim/state_archive.hpp"

namespace surfheat {

// The difference is about twice the own error. Across a gap that is narrower than the patches, the
// error falls more slowly, and the mesh blurs too. Both are fitted to bowls, corners and parallel
// plates.
RayGauge::RayGauge(HeatEquation& equation, const RadiantLoads& loads,
                   std::vector<double> capacity_by_row, double closeness)
    : equation_(equation),
      loads_(loads),
      capacity_(std::move(capacity_by_row)),
      own_share_(0.45 + 3 * std::max(closeness * closeness - 0.04, 0.0)),
      kelvins_(capacity_.size()),
      watts_(equation.energy().net.size()),
      scales_(watts_.size()) {}

void RayGauge::judge(double time, const Field& field, const Temperatures& temperatures,
                     bool is_steady) {
  Field& change = equation_.scratch();
  const EnergyFlow power = equation_.rate(time, field, change, Linearise::all);
  const TimeLevel time_level = equation_.schedule().at(time);
  const auto absorbed = [&](Fineness fineness) {
    return loads_.absorbed(temperatures, time_level, equation_.physics().irradiation(fineness));
  };
  const RadiantLoads::Watts fine = absorbed(Fineness::fine);
  RadiantLoads::Watts rough = absorbed(Fineness::rough);
  for (std::size_t i = 0; i < fine.by_condition.size(); ++i) {
    const double own = fine.by_condition[i];
    watts_[i] = std::max(watts_[i], own_share_ * std::abs(rough.by_condition[i] - own));
    // A shield's net watts are zero, and in full equilibrium only rounding flows.
    scales_[i] = std::max({scales_[i], std::abs(power.net[i]), std::min(own, power.gross / 2),
                           1e-3 * power.gross, 1e-6 * own});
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
    const std::vector<double> errors = backend.download(change);
    parallel_for(errors.size(), [&](std::size_t row) {
      kelvins_[row] =
          std::max(kelvins_[row], own_share_ * equation_.scale().unit * std::abs(errors[row]));
    });
  }
}

double RayGauge::share(double span) const {
  double share = span > 0 ? std::ranges::max(kelvins_) / span : 0;
  for (std::size_t i = 0; i < watts_.size(); ++i) {
    share = std::max(share, scales_[i] > 0 ? watts_[i] / scales_[i] : 0);
  }
  return share;
}

void RayGauge::serialize(StateArchive& archive) {
  archive.rows("ray_error.kelvins", kelvins_);
  archive.list("ray_error.watts", watts_);
  archive.list("ray_error.scales", scales_);
}

}  // namespace surfheat
