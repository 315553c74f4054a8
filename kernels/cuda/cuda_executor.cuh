#pragma once

#include <string>

#include "kernels/cuda/patch_launcher.cuh"
#include "kernels/cuda/stage_kernel.cuh"
#include "kernels/physics/tile_stage.hpp"

namespace surfheat::cuda {

/// Runs the functors of BasicBackend on the GPU.
struct CudaExecutor {
  template <class T>
  using Array = Texture2D<T>;
  template <class T>
  using Buffer = DeviceArray<T>;
  using Reducer = cuda::Reducer;

  static Processor processor() { return GpuTag{}; }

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

  static constexpr int teams_per_tile = 2;
  static constexpr std::size_t rows_between_pauses = 2'000'000'000;
  /// Stages with loads stream the weights: patches leave no registers for a formula.
  template <class Real>
  using LoadedPatches = void;

  /// Defined in tile_kernel.cuh.
  template <class Real, class Matrix>
  void run_tiles(Index count, const TileStage<Real>& stage, const Matrix& matrix,
                 const Texture2D<Real>& conductances, const Texture2D<Real>& potential) const;

  static constexpr bool has_banks = true;

  template <class Real>
  PatchBudget patch_budget() const {
    return patches.budget<Real>();
  }

  template <class Real>
  void run_passes(const PatchView<Real>& view, const Passes<Real>& passes) {
    patches.run(view, passes);
  }

  static bool has_room_for(std::size_t bytes) {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measuring its memory");
    return bytes < free;
  }

  std::string kernel_name() const { return through_textures ? "texture" : "plain"; }
  static void wait() { check(cudaDeviceSynchronize(), "stepping"); }

  Reducer reduce;
  PatchLauncher patches;
  bool through_textures = false;
};

}  // namespace surfheat::cuda
