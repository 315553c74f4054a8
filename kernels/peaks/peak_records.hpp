#pragma once

#include <vector>

#include "kernels/field.hpp"

namespace surfheat {

/// A stored value whose first arrival is timed.
struct PeakLevel {
  double value = 0;
  /// 1 if it is reached at or above `value`, and -1 if at or below.
  double sign = 1;
  /// If positive, `value` is 43 C, this is the kelvins in a stored unit, and the level's column
  /// sums the thermal dose in place of a time.
  double dose_unit = 0;
  /// Its column has the time of the last fall through `value`, and NaN while a row is above it.
  bool is_return = false;
};

/// A field's way over one step. Each free row follows the cubic that has the values and the rates
/// of both ends. Fixed rows go straight, as do all rows if the rates are null.
struct DenseOutput {
  double from = 0;
  /// Equal to `from` for a jump.
  double to = 0;
  const Field& start;
  const Field& end;
  const Field& start_rate;
  const Field& end_rate;
};

/// On a back end's processor, for each row: its highest value so far, when it had that, and when it
/// first reached each level. With enthalpy, the highest value is a state. They are in double,
/// whatever the precision of the fields.
class PeakRecords {
 public:
  /// The first columns of the records. One follows for each level, with NaN until it is reached.
  static constexpr int peak_column = 0;
  static constexpr int time_column = 1;
  static constexpr int first_level_column = 2;

  virtual ~PeakRecords() = default;

  /// The greatest size of any row's cubic term, h (f0 + f1) - 2 (u1 - u0), or infinity.
  virtual double cubic_term(const DenseOutput& step) = 0;

  /// A row's peak keeps the time 0 until it is more than `least_rise` above its first value.
  virtual void record(const DenseOutput& step, double least_rise) = 0;

  /// Column after column, each with a value for every row. Valid until the next call of any kind.
  virtual const double* view_on_host() = 0;
  /// Takes back a copy of those.
  virtual void restore(const std::vector<double>& columns) = 0;
};

}  // namespace surfheat
