#pragma once

#include <memory>

#include "core/limits.hpp"
#include "kernels/field.hpp"
#include "kernels/physics/tile_stage.hpp"

namespace surfheat {

/// The temperature and the species.
inline constexpr int most_fields = limits::species + 1;

/// A number for each field.
struct ByField {
  double of[most_fields] = {};
};

/// The slope K of the loads at each place, in all the fields there, and the steps of a linear solve
/// with it. The system is (shift - A - K) x = b, where A is conduction. Each field of x and b is
/// multiplied by its weight, so that all are of one size.
class Kinetics {
 public:
  virtual ~Kinetics() = default;

  /// By exact derivatives: with differences, a fast reaction's Jacobian would not conserve.
  virtual void linearise(const TilesView& tiles, const TimeLevelView& now, const Field& values) = 0;
  /// K is multiplied by this, until it is linearised again.
  virtual void scale(double factor) = 0;

  /// Until `end`, the back end's loss is what each row would lose if all else at its place stayed
  /// put, and followed at once. That is exact where only one field diffuses. What the loss had
  /// beyond the loads' own, as for enthalpy, stays in the system.
  virtual void begin(double shift, const ByField& weights) = 0;
  virtual void end() = 0;

  /// result = b - (shift - A - K) x. `b` may be null, and `result` is not `x`.
  virtual void residual(const Field& b, const Field& x, Field& result) = 0;
  /// The right side with which the back end's solver, with that loss, gives about the solution.
  virtual void reduce(const Field& b, Field& result) = 0;
  /// x += the solution for `residual` that moves no neighbour.
  virtual void relax(const Field& residual, Field& x) = 0;
  /// x += the solution, without conduction, for a right side that is the same all over.
  virtual void shift_evenly(const ByField& right, Field& x) = 0;
};

template <class Executor, class Real>
struct DeviceState;

/// Defined in basic_kinetics.hpp, and compiled once for each processor.
template <class Executor>
std::unique_ptr<Kinetics> make_kinetics(DeviceState<Executor, double>& state, int fields,
                                        Index stride);

}  // namespace surfheat
