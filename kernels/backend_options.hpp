#pragma once

namespace surfheat {

enum class Precision { float64, float32 };

/// How stages are run. `patches` takes several for each read of the weights, where the method and
/// the mesh allow it, and is else `plain`. The next two take one at a time, and on a GPU read
/// through the texture unit or by ordinary loads, with the same result to the bit. `automatic` is
/// `patches`, and else the faster of those two.
enum class StepKernel { automatic, texture, plain, patches };

constexpr bool allows_patches(StepKernel kernel) {
  return kernel == StepKernel::automatic || kernel == StepKernel::patches;
}

}  // namespace surfheat
