#pragma once

#include <string>

#include "kernels/cuda/stage_kernel.cuh"

namespace surfheat::cuda {

/// Runs the functors of BasicBackend on the GPU.
struct CudaExecutor {
  template <class T>
  using Array = Texture2D<T>;
  template <class T>
  using Buffer = DeviceArray<T>;
  using Reducer = cuda::Reducer;

  template <class Functor>
  void for_each(Index count, const Functor& functor) const {
    cuda::for_each(count, functor);
  }

  template <class Matrix, class Real>
  void run_stage(const Matrix& matrix, const BasicStage<Real>& stage,
                 const StageFields<Texture2D<Real>>& fields) const {
    if (through_textures) {
      for_each(matrix.padded_rows, StageRow<TexturePath, Real>(matrix, stage, fields));
    } else {
      for_each(matrix.padded_rows, StageRow<PlainPath, Real>(matrix, stage, fields));
    }
  }

  std::string kernel_name() const { return through_textures ? "texture" : "plain"; }
  static void wait() { check(cudaDeviceSynchronize(), "stepping"); }

  Reducer reduce;
  bool through_textures = false;
};

}  // namespace surfheat::cuda
