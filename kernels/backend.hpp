#pragma once

#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "kernels/stage.hpp"

namespace surfheat {

/// One value for each row, in the memory and precision of the back end that made it.
class FieldStorage {
 public:
  virtual ~FieldStorage() = default;
};

using Field = std::unique_ptr<FieldStorage>;

/// Reductions over a field u, taken in double. A NaN in the field makes the sums NaN.
struct FieldStatistics {
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  double min = unbounded;
  double max = -unbounded;
  double area_sum = 0;          ///< of area * u
  double capacity_sum = 0;      ///< of capacity * u
  double capacity_squares = 0;  ///< of capacity * u^2
};

/// A PackedOperator loaded on a processor, and all that can be done there with fields. Values and
/// indices are in packed order. Calls may return before their work is done, unless they return
/// data.
class Backend {
 public:
  virtual ~Backend() = default;

  /// The step kernel in use: "texture", "plain", or the CPU's instruction set.
  virtual std::string kernel_name() const = 0;

  /// All zeros.
  virtual Field make_field() = 0;
  virtual void upload(const std::vector<double>& values, Field& field) = 0;
  virtual std::vector<double> download(const Field& field) = 0;
  /// Only the values at `rows` leave the processor.
  virtual std::vector<double> gather(const Field& field, const std::vector<Index>& rows) = 0;

  /// rate = A field.
  virtual void apply(const Field& field, Field& rate) = 0;
  /// Runs the stages in turn. `current` and `previous` hold the last two terms, before and after.
  /// `forcing` may be null if no stage uses it.
  virtual void run_stages(const std::vector<Stage>& stages, Field& current, Field& previous,
                          const Field& forcing) = 0;
  /// result = a x + b y. `result` may be `x` or `y`.
  virtual void combine(double a, const Field& x, double b, const Field& y, Field& result) = 0;
  virtual FieldStatistics statistics(const Field& field) = 0;

  /// Returns when all work so far is done.
  virtual void wait() = 0;
};

}  // namespace surfheat
