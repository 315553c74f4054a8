#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kernels/columns/column_backend.hpp"
#include "kernels/device.hpp"
#include "sim/smoothing/smoothing_operator.hpp"

namespace surfheat {

/// A way to apply exp(t A) to columns whose values lie in [-1, 1]. A NaN is an insulated gap.
class Diffusion {
 public:
  virtual ~Diffusion() = default;

  virtual int batch_columns(double time) = 0;
  /// In place, on at most that many. `poll` is called a few times a second, and may throw.
  virtual void apply(ColumnTable& batch, double time, const std::function<void()>& poll) = 0;
  /// Of the last `apply`.
  virtual std::string text() const = 0;
};

/// The stages, for a ColumnBackend, of a Chebyshev series of exp(t A). It is within `error` at
/// every row, and keeps each column's sum by area.
/// As in Huang et al., "Fast Polynomial Approximation of Heat Kernel Convolution on Manifolds",
/// 2020.
std::vector<Stage> exponential_stages(const SmoothingOperator& spatial, double time, double error);

/// Those stages, on a batch of columns at a time. Their number grows as the root of the time times
/// the fastest rate. `precision` is the least that is wanted: a long series takes float64. For all
/// three, `spatial` and `device` must outlive what is returned.
std::unique_ptr<Diffusion> series_diffusion(const SmoothingOperator& spatial, Precision precision,
                                            const Device& device);

/// The same on one column without gaps, in float64, by a run's own kernels.
std::unique_ptr<Diffusion> field_diffusion(const SmoothingOperator& spatial, const Device& device);

/// About 25 linear solves for each column, whatever the time and the mesh.
std::unique_ptr<Diffusion> solved_diffusion(const SmoothingOperator& spatial, Precision precision,
                                            const Device& device);

/// What each may leave out, as a share of a column's span.
constexpr double diffusion_error(Precision precision) {
  return precision == Precision::float32 ? 1e-6 : 1e-10;
}

}  // namespace surfheat
