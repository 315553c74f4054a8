#include "sim/heat_equation.hpp"

#include <algorithm>
#include <utility>

#include "sim/enthalpy/enthalpy.hpp"
#include "sim/state_archive.hpp"

namespace surfheat {

void EnergyFlow::add(double factor, const EnergyFlow& other) {
  net.resize(std::max(net.size(), other.net.size()));
  for (std::size_t i = 0; i < other.net.size(); ++i) {
    net[i] += factor * other.net[i];
  }
  gross += factor * other.gross;
}

void EnergyFlow::serialize(StateArchive& archive, const std::string& name) {
  archive.list(name + ".net", net);
  archive.number(name + ".gross", gross);
}

HeatEquation::HeatEquation(std::unique_ptr<Backend> backend, PackedPhysics physics,
                           Schedule schedule, EquationTraits traits,
                           std::shared_ptr<const Enthalpy> enthalpy)
    : backend_(std::move(backend)),
      schedule_(std::move(schedule)),
      traits_(std::move(traits)),
      scale_(physics.scale),
      first_field_terms_(traits_.is_coupled() ? physics.first_field_terms
                                              : physics.conditions.size()),
      scratch_(backend_->make_field()),
      energy_{std::vector<double>(physics.conditions.size())},
      seen_(std::max<std::size_t>(traits_.fields.size(), 1)),
      scales_(seen_.size()),
      enthalpy_(std::move(enthalpy)),
      physics_(backend_->load_physics(std::move(physics))) {}

void HeatEquation::enter(double time, Field& field) {
  entered_time_ = time;
  schedule_.enter(time);
  const std::vector<double> heat = physics_->impose(schedule_.at(time), field);
  EnergyFlow stored{std::vector<double>(heat.size())};
  for (std::size_t i = 0; i < fixed_heat_.size(); ++i) {
    stored.net[i] = heat[i] - fixed_heat_[i];
    stored.gross += i < first_field_terms_ ? std::abs(stored.net[i]) : 0;
  }
  fixed_heat_ = heat;
  record_step(stored, statistics(field));
  for (int other = 1; other < field_count(); ++other) {
    record_extremes(other, statistics(field, other));
  }
}

FieldStatistics HeatEquation::statistics(const Field& state, int field) {
  FieldStatistics found = backend_->statistics_in(rows_of(field), state);
  if (field == 0 && enthalpy_) {
    const FieldStatistics values = backend_->statistics_in(rows_of(0), physics_->values_of(state));
    found = {values.min, values.max, values.area_sum, found.capacity_sum, found.capacity_squares};
  }
  return found;
}

void HeatEquation::widen_scales(const Field& state) {
  for (int field = 0; field < count_of(traits_.fields); ++field) {
    const FieldStatistics own = backend_->statistics_in(rows_of(field), state);
    scales_[field] = std::max({scales_[field], own.max - own.min, 1e-6 * own.magnitude()});
  }
}

double HeatEquation::size_of(const Field& change) {
  double size = 0;
  for (int field = 0; field < field_count(); ++field) {
    size = std::max(backend_->statistics_in(rows_of(field), change).magnitude() / scale_of(field),
                    size);
  }
  return size;
}

EnergyFlow HeatEquation::rate(double time, const Field& field, Field& rate, Linearise what) {
  return note(physics_->rate(time_level_at(time), field, rate, what), what);
}

std::optional<Slopes> HeatEquation::try_time_level(const TimeLevel& time_level, Field& field,
                                                   Field& rate) {
  try {
    physics_->impose(time_level, field);
    Slopes slopes = physics_->rate(time_level, field, rate, Linearise::loads).slopes;
    slopes.fastest_rate = magnification_ * (slopes.fastest_rate + traits_.conduction_bound);
    return slopes;
  } catch (const ValueOutOfRange&) {
    return std::nullopt;
  }
}

// A step's stages are less exact than its result.
TimeLevel HeatEquation::time_level_at(double time) const {
  TimeLevel time_level = schedule_.at(time);
  time_level.overshoot =
      std::min(30 * traits_.tolerance, 0.03) * scale_.unit * std::max(span(), 0.0);
  time_level.seed_size = 0.01 * span();
  return time_level;
}

EnergyFlow HeatEquation::note(Exchange exchange, Linearise what) {
  if (what != Linearise::nothing) {
    slopes_ = exchange.slopes;
    // Two faces that swing against each other lose twice what they would to the sky.
    slopes_.fastest_rate *= traits_.has_exchange ? 2 : 1;
    slopes_.fastest_rate = magnification_ * (slopes_.fastest_rate + traits_.conduction_bound);
  }
  lowest_ambient_ = scale_.stored(exchange.lowest_ambient);
  highest_ambient_ = scale_.stored(exchange.highest_ambient);
  seen_[0] = {std::min(seen_[0].lowest, lowest_ambient_),
              std::max(seen_[0].highest, highest_ambient_)};
  return {std::move(exchange.power), exchange.gross_power};
}

std::vector<double> HeatEquation::power_now(const Field& field) {
  if (fixed_heat_.empty()) {
    return {};
  }
  std::vector<double> power = rate(entered_time_, field, scratch_).net;
  if (!traits_.is_constant_between_breakpoints) {
    // What the fixed rows store, by a difference that stays within the pieces entered. At the end
    // of the run it looks back, since a formula need not hold beyond.
    const double ahead = schedule_.next_breakpoint() - entered_time_;
    const bool at_end = Schedule::is_same_time(schedule_.next_breakpoint(), entered_time_);
    const double step = 1e-5 * (at_end ? -entered_time_ : ahead);
    const auto heat_after = [&](double steps) {
      return physics_->impose(schedule_.at(entered_time_ + steps * step), scratch_);
    };
    const std::vector<double> near = heat_after(1);
    const std::vector<double> far = heat_after(2);
    for (std::size_t i = 0; i < power.size(); ++i) {
      const double first = near[i] - fixed_heat_[i];
      const double second = far[i] - near[i];
      // A formula that jumps at this very time has no slope to report.
      const bool jumps = std::abs(first) > 2 * std::abs(second);
      power[i] += (jumps ? second : 1.5 * first - 0.5 * second) / step;
    }
  }
  return power;
}

// The conditions are linear, so their mean is their value at the mean time and field.
EnergyFlow HeatEquation::energy_of_linear_step(double from, double step, const Field& field,
                                               Field& mean_change) {
  backend_->combine({{1, field}, {1, mean_change}}, mean_change);
  EnergyFlow energy;
  impose(from + step / 2, mean_change);
  energy.add(step, rate(from + step / 2, mean_change, scratch_));
  return energy;
}

void HeatEquation::set_free_rows(const std::vector<double>& is_free) {
  is_free_ = backend_->make_field();
  backend_->upload(is_free, is_free_);
  free_capacity_ = backend_->statistics(is_free_).capacity_sum;
}

void HeatEquation::add_heat_evenly(Field& change, Field& field) {
  backend_->keep_where({}, is_free_, 1, HUGE_VAL, change);
  const double heat = backend_->statistics(change).capacity_sum;
  backend_->combine({{1, field}, {free_capacity_ > 0 ? heat / free_capacity_ : 0, is_free_}},
                    field);
}

void HeatEquation::record_step(const EnergyFlow& energy, const FieldStatistics& first_field) {
  energy_.add(1, energy);
  record_extremes(0, first_field);
  if (enthalpy_) {
    magnification_ = 1 / enthalpy_->least_capacity({first_field.min, first_field.max});
  }
}

void HeatEquation::record_extremes(int field, const FieldStatistics& values) {
  seen_[field] = {std::min(seen_[field].lowest, values.min),
                  std::max(seen_[field].highest, values.max)};
}

double HeatEquation::span(const FieldStatistics& trial, int field) const {
  return std::max(seen_[field].highest, trial.max) - std::min(seen_[field].lowest, trial.min);
}

double HeatEquation::span_with_ambients(const FieldStatistics& field) const {
  return std::max(highest_ambient_, field.max) - std::min(lowest_ambient_, field.min);
}

void HeatEquation::serialize(StateArchive& archive, const Field& field) {
  archive.number("equation.entered_time", entered_time_);
  if (archive.is_restoring()) {
    schedule_.enter(entered_time_);
    // Only a constant J lasts from one step to the next.
    if (traits_.has_constant_slope()) {
      rate(entered_time_, field, scratch_, Linearise::all);
    }
  }
  archive.list("equation.fixed_heat", fixed_heat_);
  energy_.serialize(archive, "equation.energy");
  for (int own = 0; own < field_count(); ++own) {
    StateArchive part = archive.of_field(own);
    part.number("equation.lowest", seen_[own].lowest);
    part.number("equation.highest", seen_[own].highest);
  }
  if (enthalpy_) {
    archive.number("equation.magnification", magnification_);
  }
}

}  // namespace surfheat
