#pragma once

/// What work costs, in stages with loads. They are the same on every processor, so that a run takes
/// the same steps on each, and are within a factor of two of what a CPU and a GPU measure.
namespace surfheat::costs {

/// A linear stage in a long list, where patches share its read of the weights.
inline constexpr double listed_stage = 0.4;
/// An implicit step with its solves, and the multigrid's set-up.
inline constexpr double implicit_step = 300;
inline constexpr double implicit_setup = 600;
/// An implicit step is this much longer than an explicit one of the same error.
inline constexpr double implicit_stride = 2;

}  // namespace surfheat::costs
