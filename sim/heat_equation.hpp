#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/backend.hpp"
#include "sim/extremes.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

class Enthalpy;
class StateArchive;

/// What is known of du/dt = f(t, u) before it runs.
struct EquationTraits {
  Index rows = 0;
  /// Of any one row.
  Index most_neighbours = 0;
  /// No mode of A decays faster, in 1/s. Zero if conduction varies: then the physics bounds it.
  double conduction_bound = 0;
  double least_capacity = 0;
  double total_capacity = 0;
  /// Nothing depends on T but conduction and convection.
  bool is_linear = true;
  /// Some load is a formula or a table of T.
  bool has_reaction = false;
  bool depends_on_time = false;
  /// Nothing changes with t between breakpoints.
  bool is_constant_between_breakpoints = true;
  /// All that does change there is sources, and fixed and ambient temperatures, in straight lines.
  bool is_straight_between_breakpoints = true;
  /// A conductivity changes with t between breakpoints.
  bool has_timed_conduction = false;
  /// A conductivity depends on t or T.
  bool has_varying_conduction = false;
  /// There is no condition, and the conductances are constant.
  bool is_plain_diffusion = true;
  /// The relative rounding of a stored value.
  double rounding = 0;
  /// Smaller stored values are as good as zero.
  double least_value = 0;
  double tolerance = 0;
  /// The conditions that are sources, and curved functions of t.
  std::vector<Index> timed_sources;
  bool is_on_gpu = false;
  /// Faces absorb each other's radiation; and some load is such radiation, or sunlight.
  bool has_exchange = false;
  bool has_irradiation = false;
  /// What those cost in each stage, beside the stage itself.
  double irradiation_cost = 0;

  bool has_controls = false;
  /// The first field's state is not its temperature.
  bool has_enthalpy = false;
  /// Both are empty unless the rows are those of several fields, or of one that stays put. The
  /// other members that speak of one field, such as the capacities, are then the first's.
  std::vector<Rows> fields;
  std::vector<bool> has_fixed_rows;
  /// Whether it is a species whose rate jumps, as that of a gate does at some voltage.
  std::vector<bool> is_switched;
  /// None unless explicit steps can hold them all.
  Switches switches;

  bool is_coupled() const { return !fields.empty(); }
  /// Then J is exact, and stays as it is up to the next breakpoint.
  bool has_constant_slope() const { return is_linear && is_constant_between_breakpoints; }
  /// The same holds for J, while f may drift in a straight line.
  bool has_exact_steps() const { return is_linear && is_straight_between_breakpoints; }
};

/// Energy that has crossed the conditions, in joules, or at one instant in watts.
struct EnergyFlow {
  /// Inward, for each condition.
  std::vector<double> net;
  /// Inward and outward, added up.
  double gross = 0;

  /// this += factor * other.
  void add(double factor, const EnergyFlow& other);
  /// Restoring needs `net` to have its length already.
  void serialize(StateArchive& archive, const std::string& name);
};

/// The discrete heat equation, loaded on a back end, with the accounts that every integrator keeps:
/// the energy through each condition, and the span of the temperatures so far. Fields are in the
/// stored scale. Calls that evaluate values throw ValueOutOfRange.
class HeatEquation {
 public:
  /// `enthalpy` is null unless the physics has one.
  HeatEquation(std::unique_ptr<Backend> backend, PackedPhysics physics, Schedule schedule,
               EquationTraits traits, std::shared_ptr<const Enthalpy> enthalpy);

  Backend& backend() { return *backend_; }
  const EquationTraits& traits() const { return traits_; }
  const StoredScale& scale() const { return scale_; }
  const Schedule& schedule() const { return schedule_; }
  /// For anyone's passing use. The calls below keep it, unless they say otherwise.
  Field& scratch() { return scratch_; }

  int field_count() const { return count_of(seen_); }
  Rows rows_of(int field) const {
    return traits_.is_coupled() ? traits_.fields[field] : Rows{0, traits_.rows};
  }
  /// How many of the conditions, from the first on, act on the first field.
  std::size_t first_field_terms() const { return first_field_terms_; }
  /// By what a change of state may be magnified in T, at the temperatures last recorded.
  double magnification() const { return magnification_; }

  /// Of one field's temperatures or species. The sums by capacity are of the state.
  FieldStatistics statistics(const Field& state, int field = 0);

  /// Errors of coupled fields are shares of these, one for each. An only field's is 1.
  double scale_of(int field) const { return scales_[field] > 0 ? scales_[field] : 1; }
  void set_scale(int field, double scale) { scales_[field] = scale; }
  /// Widens them to the ranges in `state`.
  void widen_scales(const Field& state);
  /// The greatest magnitude, in those.
  double size_of(const Field& change);

  /// A bit for each control that is on. `enter` must follow.
  void set_controls(std::uint32_t states) { schedule_.set_controls(states); }

  /// Sets the fixed rows of a trial field.
  void impose(double time, Field& field) { physics_->impose(time_level_at(time), field); }

  /// Moves on to the tables' pieces from `time`, and sets the fixed rows of the run's own field,
  /// with the energy that this takes.
  void enter(double time, Field& field);

  /// Sets `rate` to f(t, u), and returns the watts. A fixed condition's are without those that its
  /// own rows store.
  /// `what` says how much of J becomes the slope of f, as far as that is symmetric and damping.
  EnergyFlow rate(double time, const Field& field, Field& rate,
                  Linearise what = Linearise::nothing);
  /// Imposes and linearises a trial field at any time level, and books nothing. Returns nothing if
  /// a value is out of range.
  std::optional<Slopes> try_time_level(const TimeLevel& time_level, Field& field, Field& rate);

  /// For a caller that goes to the physics itself: what to hand over, and where to report the
  /// result.
  TimeLevel time_level_at(double time) const;
  EnergyFlow note(Exchange exchange, Linearise what);

  /// As last linearised.
  const Slopes& slopes() const { return slopes_; }
  double fastest_rate() const { return slopes_.fastest_rate; }
  Physics& physics() { return *physics_; }

  /// The watts through each condition at the time last entered. Overwrites `scratch()`.
  std::vector<double> power_now(const Field& field);

  /// The joules of a step from `field`, if `traits().has_exact_steps()`. `mean_change` is the mean
  /// over the step of the change in the free rows. Overwrites that, and `scratch()`.
  EnergyFlow energy_of_linear_step(double from, double step, const Field& field,
                                   Field& mean_change);

  /// If `traits().has_exchange`, `is_free` has 1 for each row that is not fixed.
  void set_free_rows(const std::vector<double>& is_free);
  /// Adds to all free rows of `field` the one number that holds the heat of `change` there.
  /// Overwrites `change`.
  void add_heat_evenly(Field& change, Field& field);

  /// Books a step, and the extremes of the temperatures at its end. Throws ValueOutOfRange.
  void record_step(const EnergyFlow& energy, const FieldStatistics& first_field);
  /// The same for any field.
  void record_extremes(int field, const FieldStatistics& values);
  const EnergyFlow& energy() const { return energy_; }
  /// Takes back the steps booked since `energy()` was `earlier`. The span keeps what they reached.
  void restore_energy(const EnergyFlow& earlier) { energy_ = earlier; }

  /// Of the initial, fixed, ambient and recorded temperatures, with those of `trial`.
  double span(const FieldStatistics& trial = {}, int field = 0) const;

  /// The same without what has been recorded, which for a steady state is only its first guess.
  double span_with_ambients(const FieldStatistics& field) const;

  /// `field` is the run's own, restored already.
  void serialize(StateArchive& archive, const Field& field);

 private:
  std::unique_ptr<Backend> backend_;
  Schedule schedule_;
  EquationTraits traits_;
  StoredScale scale_;
  std::size_t first_field_terms_;
  Field scratch_;
  Field is_free_;
  double free_capacity_ = 0;
  Slopes slopes_;

  double entered_time_ = 0;
  /// In each condition's fixed rows, at that time.
  std::vector<double> fixed_heat_;
  EnergyFlow energy_;
  /// By field.
  std::vector<Extremes> seen_;
  std::vector<double> scales_;
  std::shared_ptr<const Enthalpy> enthalpy_;
  double magnification_ = 1;
  /// As last evaluated.
  double lowest_ambient_ = HUGE_VAL;
  double highest_ambient_ = -HUGE_VAL;
  std::unique_ptr<Physics> physics_;
};

}  // namespace surfheat
