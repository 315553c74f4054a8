#pragma once

#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/field.hpp"

namespace surfheat {

/// A time, and the values then of all that is the same everywhere.
struct Moment {
  double time = 0;
  std::vector<double> uniforms;
};

/// What the conditions do at one moment.
struct Exchange {
  /// Watts in, for each condition. A fixed one's are those that would hold its rows still.
  std::vector<double> power;
  /// Watts in and watts out, added up.
  double gross_power = 0;
  double lowest_ambient = HUGE_VAL;
  double highest_ambient = -HUGE_VAL;
};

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

/// A PackedPhysics on the processor of the back end that made it. Fields are in the stored scale,
/// and only a few numbers come back from each call. Calls throw ValueOutOfRange.
class Physics {
 public:
  virtual ~Physics() = default;

  /// Sets the fixed rows. Returns, for each condition, the sum of capacity * (T - reference) over
  /// the rows that it fixes.
  virtual std::vector<double> impose(const Moment& moment, Field& field) = 0;

  /// Brings the back end's conductances up to date, and sets `rate` to du/dt, or to zero on fixed
  /// rows. With `linearise` it also sets the back end's loss, to minus the slope of the loads where
  /// that is positive.
  virtual Exchange rate(const Moment& moment, const Field& field, Field& rate, bool linearise) = 0;

  /// Both in turn, with one wait for the processor.
  virtual Exchange impose_and_rate(const Moment& moment, Field& field, Field& rate,
                                   bool linearise) = 0;

  /// The back end's loss, by row.
  virtual std::vector<double> loss() = 0;
  virtual void scale_loss(double factor) = 0;

  /// If a load is a formula or table of T: rows that fell through T = 0 from `before` to `after`
  /// stop there. Many a law of reaction has a pole just below zero, and false roots beyond it.
  virtual void stop_at_zero(const Field& before, Field& after) = 0;

  /// A bound on the decay rate of every mode of J as it stands. `conduction_bound` is one for A
  /// alone, and counts only if the conductances are constant.
  virtual double fastest_rate(double conduction_bound) = 0;
};

}  // namespace surfheat
