#pragma once

#include <memory>

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// For the methods that would cross a whole interval unseen: Chebyshev steps, and Euler's lists.
/// Where peaks are followed, it runs `inner` in strides within which they can be interpolated, and
/// takes back any stride that proves too long. Otherwise it returns `inner`.
///
/// Unless `fixed_step` is zero, each stride is a whole number of such steps.
std::unique_ptr<Integrator> in_peak_strides(std::unique_ptr<Integrator> inner,
                                            HeatEquation& equation, const StepSettings& settings,
                                            WorkCounts& counts, double fixed_step = 0);

/// About how long a stride can be, at `age` after a corner that left the field rough.
double likely_stride(double age, double tolerance);

}  // namespace surfheat
