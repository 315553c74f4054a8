#pragma once

#include <memory>

#include "sim/stepping/integrator.hpp"

namespace surfheat {

/// For the methods that would cross a whole interval unseen: Chebyshev steps, and Euler's lists.
/// Where peaks are followed, it runs `inner` in strides within which they can be interpolated, and
/// takes back any stride that proves too long. Otherwise it returns `inner`, which
/// must have been made with `within_strides(settings)`.
///
/// Unless `fixed_step` is zero, each stride is a whole number of such steps.
std::unique_ptr<Integrator> in_peak_strides(std::unique_ptr<Integrator> inner,
                                            HeatEquation& equation, const StepSettings& settings,
                                            WorkCounts& counts, double fixed_step = 0);

/// A stride may be taken back, so there is no pause within one.
StepSettings within_strides(StepSettings settings);

/// About how long a stride can be, at `age` after a breakpoint that left the field rough.
double likely_stride(double age, double tolerance);

}  // namespace surfheat
