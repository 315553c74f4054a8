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

  virtual int batch_columns() const = 0;
  /// In place. `poll` is called a few times a second, and may throw.
  virtual void apply(Columns& batch, const std::function<void()>& poll) = 0;
  virtual std::string text() const = 0;
};

/// The stages, for a ColumnBackend, of a Chebyshev series of exp(t A). It is within `error` at
/// every row, and keeps each column's sum by area.
std::vector<Stage> exponential_stages(const SmoothingOperator& spatial, double time, double error);

/// Those stages, on a batch of columns at a time. Their number grows as the root of `time` times
/// the fastest rate. `precision` is the least that is wanted: a long series takes float64.
std::unique_ptr<Diffusion> series_diffusion(const SmoothingOperator& spatial, double time,
                                            Precision precision, const Device& device);

/// About 25 linear solves for each column, whatever the time and the mesh. `spatial` and `device`
/// must outlive it.
std::unique_ptr<Diffusion> solved_diffusion(const SmoothingOperator& spatial, double time,
                                            Precision precision, const Device& device);

/// What either may leave out, as a share of a column's span.
constexpr double diffusion_error(Precision precision) {
  return precision == Precision::float32 ? 1e-6 : 1e-10;
}

}  // namespace surfheat
