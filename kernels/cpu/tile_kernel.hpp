#pragma once

#include "kernels/cpu/stage_kernel.hpp"
#include "kernels/patches/passes.hpp"
#include "kernels/physics/tile_stage.hpp"

/// Stages with loads, with the widest SIMD instructions that this CPU has. No digit depends on
/// them.
namespace surfheat::cpu {

/// Some tiles in a row, and the weights that their flows come from.
template <class Real>
struct TileRun {
  /// The first is at `first_slot` in the stage's fields, and in `potential`.
  Index first_tile;
  Index tiles;
  Index first_slot;
  const Real* potential;
  /// Slots from here on have no neighbours.
  Index end_slot;

  /// Either the operator's rows, which are the slots,
  const HostMatrix<Real>* matrix;
  const Real* conductances;
  /// or a patch's, over the capacities, whose first slot is in this slice.
  const PatchView<Real>* patches;
  Index first_slice;
};

/// On this thread.
void run_tiles(const TileRun<float>& run, const TileStage<float>& stage);
void run_tiles(const TileRun<double>& run, const TileStage<double>& stage);

/// All tiles of the operator's rows, on all threads.
template <class Real>
void run_tiles(Index count, const TileStage<Real>& stage, const HostMatrix<Real>& matrix,
               const Real* conductances, const Real* potential) {
  parallel_chunks(count, default_chunk_size / tile_rows, [&](std::size_t begin, std::size_t end) {
    const auto first = static_cast<Index>(begin);
    run_tiles(TileRun<Real>{first, static_cast<Index>(end - begin), first * tile_rows, potential,
                            matrix.padded_rows, &matrix, conductances},
              stage);
  });
}

}  // namespace surfheat::cpu
