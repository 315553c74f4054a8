#pragma once

namespace surfheat {

enum class Precision { float64, float32 };

/// How the CUDA step kernel reads the mesh and the field. `automatic` times both, and takes the
/// faster; their results are the same bit for bit.
enum class CudaKernel { automatic, texture, plain };

}  // namespace surfheat
