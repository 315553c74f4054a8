#pragma once

#include <cmath>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/field.hpp"
#include "kernels/physics/packed_physics.hpp"

namespace surfheat {

class Kinetics;
class PatchCache;

/// A time, and the values then of all that is the same everywhere.
struct TimeLevel {
  double time = 0;
  std::vector<double> uniforms;
  /// How far the solver's own error may have carried a temperature past the given ones. Within
  /// that, a value that is out of its range is taken at the nearest of them instead.
  double overshoot = 0;
  /// In stored units. A row that is closer than this to an unstable state is a seed.
  double seed_size = 0;

  /// Of an operation whose operand is a number or a uniform.
  double number_of(const Operation& operation) const {
    return operation.operand == Operand::uniform ? uniforms[operation.index] : operation.number;
  }
};

/// What the slope of f in T says of the rows, in 1/s.
struct Slopes {
  /// A bound on the decay rate of every mode of J.
  double fastest_rate = 0;
  /// The greatest rate at which the loads would magnify a small change.
  double steepest_gain = 0;
  /// The same, as far as rows do move off at that rate.
  double growth = 0;
  /// The same among seeds, which grow mostly by their own gain.
  double seed_growth = 0;
  /// The greatest rate of a row that a LoadedStep has let rest, in stored units.
  double unrest = 0;
};

/// What the conditions do at one time level.
struct Exchange {
  /// Watts in, for each condition. A fixed one's are those that would hold its rows still.
  std::vector<double> power;
  /// Watts in and watts out, added up. With species, it is the first field's.
  double gross_power = 0;
  double lowest_ambient = HUGE_VAL;
  double highest_ambient = -HUGE_VAL;
  /// If it was linearised.
  Slopes slopes;
};

/// How much of the back end's J a call brings up to date.
enum class Linearise {
  nothing,
  /// The loss: minus the slope of the loads, where that is positive.
  loads,
  /// That, and the conductances.
  all
};

/// Stage j of an explicit step, as an increment d_j to the field u, with f_j the rate at u + d_j:
///
///     d_j = last * d_(j-1) + before_last * d_(j-2) + rate * f_(j-1) + start_rate * f_0.
struct LoadedStage {
  double last = 0;
  double before_last = 0;
  double rate = 0;
  double start_rate = 0;
  /// Of f_(j-1) in the whole step, and in the estimate of its error, in seconds. The second is zero
  /// in all but the first stage and a few probes.
  double weight = 0;
  double error_weight = 0;
};

/// A Runge-Kutta step whose stages evaluate all loads.
struct LoadedStep {
  /// In the first, only `start_rate` counts.
  std::vector<LoadedStage> stages;
  /// Of each stage's result.
  std::vector<TimeLevel> time_levels;
  /// In the estimate of the error, the weights of the step's change and of the rate at its end.
  double change_error_weight = 0;
  double end_error_weight = 0;
  /// Rows whose rates and loads start below this, in stored units a second, may rest through the
  /// step.
  double resting_rate = 0;
};

/// All but the first two are results.
struct StepFields {
  const Field& start;
  const Field& start_rate;
  Field& end;
  Field& end_rate;
  /// Zero on fixed rows.
  Field& error;
};

struct StepExchange {
  /// For each condition: the sums of its watts over the stages but the first, with either weight.
  std::vector<double> joules;
  std::vector<double> error_joules;
  Exchange end;
};

/// What falls on each of a condition's sites: sunlight in W/m^2, or else how far radiation exceeds
/// the ambient's, in K^4. Both lists are empty for a condition that exchanges nothing.
struct SiteIrradiation {
  RawVector<double> total;
  /// The part of it that falls on front faces.
  RawVector<double> on_front;
};

/// Which patches and rays an exchange of radiation takes: the run's own, or fewer, to judge those
/// by.
enum class Fineness { fine, rough };

/// A formula gave a number that its quantity cannot take.
class ValueOutOfRange : public std::runtime_error {
 public:
  /// `key` is the config's.
  ValueOutOfRange(const std::string& key, const std::string& cause)
      : std::runtime_error(key + ": " + cause), key_size_(key.size()) {}

  std::string key() const { return {what(), key_size_}; }
  std::string cause() const { return what() + key_size_ + 2; }

 private:
  std::size_t key_size_;
};

/// A PackedPhysics on the processor of the back end that made it. Fields are in the stored scale.
/// Each call waits for the processor once, for a few numbers, and may throw ValueOutOfRange.
class Physics {
 public:
  virtual ~Physics() = default;

  /// Sets the fixed rows. Returns, for each condition, the sum of capacity * (T - reference) over
  /// the rows that it fixes.
  virtual std::vector<double> impose(const TimeLevel& time_level, Field& field) = 0;

  /// Sets `rate` to du/dt, or to zero on fixed rows.
  virtual Exchange rate(const TimeLevel& time_level, const Field& field, Field& rate,
                        Linearise what) = 0;

  /// Says that many steps will follow. Returns the name of the kernel that will take them. `cache`
  /// may be null.
  virtual std::string prepare_for_steps(PatchCache* cache) = 0;

  /// It finds the slopes at the end, but leaves J as it is. A long step calls `pause` now and then.
  /// It need not wait for the processor, and the fields can be handed to other calls meanwhile.
  virtual void start_step(const LoadedStep& step, const StepFields& fields,
                          const std::function<void()>& pause) = 0;
  virtual StepExchange finish_step() = 0;
  /// Between those two, for a step of that length: see Switches. The step's sums do not hold what
  /// this adds.
  virtual void pass_switches(const Switches& switches, double length, const StepFields& fields) = 0;

  /// The temperatures, where they are not the state itself; else `field`. They last until the next
  /// call that takes a field.
  virtual const Field& values_of(const Field& field) = 0;
  /// The same at the end of the last step, at no cost. `end` is that step's.
  virtual const Field& values_at_end(const Field& end) = 0;
  virtual EnthalpyView enthalpy() const = 0;
  /// With enthalpy, J is the slope of f in T. Between these two calls, the loss also has `shift`
  /// times the excess of each row's capacity at the last linearisation, so that a solve gives a
  /// change of T. The second turns that into a change of state. `most` bounds the capacities.
  virtual void begin_solve(double shift, double most) = 0;
  virtual void end_solve(double most, Field& change) = 0;
  /// With species. From now on, it follows every Linearise::all.
  virtual Kinetics& kinetics() = 0;

  /// The back end's loss, by row.
  virtual std::vector<double> loss() = 0;
  virtual void scale_loss(double factor) = 0;

  /// The loss counts all that a change emits. This sets `rate` to what other faces absorb of that,
  /// which is the rest of the slope of f, and is not symmetric.
  virtual void find_return(const Field& change, Field& rate) = 0;
  /// By condition, at the field and time of the last `rate`. Empty if there is no exchange.
  virtual std::vector<SiteIrradiation> irradiation(Fineness fineness) = 0;

  /// If a load is a formula or table of T: rows that fell through T = 0 from `before` to `after`
  /// stop there. Many a law of reaction has a pole just below zero, and false roots beyond it.
  virtual void stop_at_zero(const Field& before, Field& after) = 0;
};

}  // namespace surfheat
