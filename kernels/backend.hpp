#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/mirrored.hpp"
#include "kernels/field.hpp"
#include "kernels/linear_solver.hpp"
#include "kernels/physics/packed_physics.hpp"
#include "kernels/physics/physics.hpp"
#include "kernels/stage.hpp"

namespace surfheat {

class PatchCache;
class PeakRecords;
struct PeakLevel;

/// Reductions over a field u, taken in double. A NaN in the field makes the sums NaN.
struct FieldStatistics {
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  double min = unbounded;
  double max = -unbounded;
  double area_sum = 0;          ///< of area * u
  double capacity_sum = 0;      ///< of capacity * u
  double capacity_squares = 0;  ///< of capacity * u^2

  bool is_finite() const { return std::isfinite(capacity_squares); }
  double magnitude() const { return max > -min ? max : -min; }
};

/// The error that one step may add to a row. Earlier steps have left the row off by about a drift,
/// and by up to a doubt more.
struct ErrorAllowance {
  /// Whatever those are.
  double least = 0;
  /// On top of that, it may use `share` of what they leave of `credit`.
  double credit = 0;
  double share = 0;
  /// What a step adds to the doubt, as a share of its error's size.
  double doubt_share = 0;

  SURFHEAT_HOST_DEVICE double for_error(double error, double drift, double doubt) const {
    // Positive parts, without a branch, which a CPU could not predict.
    const double along = std::copysign(0.5, error) * drift;
    const double left = credit - std::fabs(doubt) - (along + std::fabs(along));
    return least + share / 2 * (left + std::fabs(left));
  }
};

/// The fields of Backend::weigh_error.
struct ErrorFields {
  /// At the step's end. Only the extremes of the first count.
  const Field& end;
  const Field& end_rate;
  const Field& drift;
  const Field& doubt;
  /// The step's, which is replaced by the next drift.
  Field& error;
  Field& next_doubt;
};

/// Over all rows. A field that is not finite makes the first two infinite.
struct StepErrors {
  double largest = 0;
  /// The greatest error over its allowance.
  double excess = 0;
  /// Of the field at the step's end.
  double min = FieldStatistics::unbounded;
  double max = -FieldStatistics::unbounded;
  /// Of the rate there: its sum with the error, its sum with itself, and its greatest size.
  double error_times_rate = 0;
  double rate_squares = 0;
  double fastest_change = 0;
};

/// The patches over which a back end takes several stages for each read of the weights.
struct PatchStatistics {
  Index count = 0;
  /// The most stages in a pass.
  int depth = 0;
  /// The rows that all patches step, over the operator's rows.
  double overlap = 0;
  /// Of the weights and the indices, which each pass reads.
  std::size_t bytes = 0;
};

/// A PackedOperator loaded on a processor, and all that can be done there with fields. Values and
/// indices are in packed order. Calls may return before their work is done, unless they return
/// data.
class Backend {
 public:
  struct Term {
    double factor;
    const Field& field;
  };
  static constexpr int max_terms = 6;

  virtual ~Backend() = default;

  /// The step kernel in use: "patches", "texture" or "plain".
  virtual std::string kernel_name() const = 0;

  /// A true upper bound on the decay rate of every mode, in 1/s.
  virtual double conduction_bound() = 0;

  /// All zeros.
  virtual Field make_field() = 0;
  virtual void upload(const std::vector<double>& values, Field& field) = 0;
  virtual std::vector<double> download(const Field& field) = 0;
  /// The same two for values that may lie on the back end's processor, and then stay there.
  virtual void copy_in(const Mirrored<double>& values, Field& field) = 0;
  virtual Mirrored<double> copy_out(const Field& field) = 0;
  /// The same values, without a new array for each call, and without a copy where none is needed.
  /// They last until the next call of this, or until the field changes.
  virtual const double* view_on_host(const Field& field) = 0;

  /// Says that long lists of stages will follow. Returns the patches that will run them, unless
  /// another kernel was asked for, the conductances vary, or patches cannot gain on this mesh.
  /// `kept` may be null.
  virtual std::optional<PatchStatistics> prepare_for_lists(PatchCache* kept) = 0;

  /// Runs the stages in turn. `current` and `previous` hold the last two terms, before and after.
  /// `forcing` and `sum` may be null if no stage uses them.
  virtual void run_stages(const std::vector<Stage>& stages, Field& current, Field& previous,
                          const Field& forcing, const Field& sum) = 0;
  /// Sums up to `max_terms` terms, from the left. `result` may be one of their fields.
  void combine(const std::vector<Term>& terms, Field& result) { combine_in({}, terms, result); }
  virtual void combine_in(Rows rows, const std::vector<Term>& terms, Field& result) = 0;
  FieldStatistics statistics(const Field& field) { return statistics_in({}, field); }
  virtual FieldStatistics statistics_in(Rows rows, const Field& field) = 0;
  virtual StepErrors weigh_error(Rows rows, const ErrorAllowance& allowance,
                                 const ErrorFields& fields) = 0;
  /// Sets `field` to zero, but where the size of `by` is at least `low` and below `high`.
  virtual void keep_where(Rows rows, const Field& by, double low, double high, Field& field) = 0;
  /// The sum of x * y over the rows, in double.
  virtual double dot(const Field& x, const Field& y) = 0;

  /// Returns when all work so far is done.
  virtual void wait() = 0;

  /// The back end must outlive each of these.
  virtual std::unique_ptr<Physics> load_physics(PackedPhysics packed) = 0;
  virtual std::unique_ptr<LinearSolver> make_solver() = 0;
  /// They start from `field`, at time 0. `enthalpy` is the physics', and is for those rows.
  virtual std::unique_ptr<PeakRecords> make_peak_records(Rows rows, const Field& field,
                                                         const EnthalpyView& enthalpy,
                                                         const std::vector<PeakLevel>& levels) = 0;
};

}  // namespace surfheat
