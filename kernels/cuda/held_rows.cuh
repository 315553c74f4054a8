#pragma once

#include "kernels/cuda/patch_memory.cuh"
#include "kernels/cuda/shared_memory.cuh"

namespace surfheat::cuda {

/// The held columns of one thread's rows, in registers. Warps take a patch's slices in turn, so
/// that they stay equally busy as the last ones go stale: a warp's `s`th is slice `s * patch_warps
/// + warp`.
template <class Real>
class HeldRows {
 public:
  static constexpr int count = slices_per_warp<Real>;

  /// Starts to load the warp's slices from `from` up to `to`, of the `slices` after `first_slice`.
  template <int from, int to>
  __device__ void load(const PatchView<Real>& view, Index first_slice, Index slices, int warp) {
    const std::size_t first = std::size_t{held_entries} * (first_slice + warp);
    const int lane = fresh_thread_index() & (slice_rows - 1);
    const auto* pairs = reinterpret_cast<const unsigned*>(view.held_neighbours + first) + lane;
    const Real* weights = view.held_weights + first + lane;
#pragma unroll
    for (int s = from; s < to; ++s) {
      if (s * patch_warps + warp < slices) {
#pragma unroll
        for (int pair = 0; pair < held_columns / 2; ++pair) {
          pairs_[s][pair] = __ldcs(pairs + s * patch_warps * held_entries / 2 + pair * slice_rows);
        }
#pragma unroll
        for (int column = 0; column < held_columns; ++column) {
          weights_[s][column] =
              __ldcs(weights + s * patch_warps * held_entries + column * slice_rows);
        }
      }
    }
  }

  /// A barrier for the block that also uses every register, so that the compiler knows all loads
  /// to be done. A warp counts its pending loads together, so else each later use of a row would
  /// wait for the loads of the next patch.
  __device__ void wait_with_block() const {
    unsigned bits = 0;
#pragma unroll
    for (int s = 0; s < count; ++s) {
#pragma unroll
      for (int column = 0; column < held_columns; ++column) {
        bits ^= some_bits(weights_[s][column]) ^ (column % 2 == 0 ? pairs_[s][column / 2] : 0);
      }
    }
    __syncthreads_or(static_cast<int>(bits));
  }

  /// The sum of weight * (neighbour - own) over the held columns.
  __device__ Real rate(int s, SharedAddress plane, Real own) const {
    Real sum = 0;
#pragma unroll
    for (int column = 0; column < held_columns; ++column) {
      // This dot product takes one half of the pair, scales it to bytes, and adds the plane.
      const unsigned scales = sizeof(Real) << (8 * (column % 2));
      const Real value = shared_at<Real>(__dp2a_lo(pairs_[s][column / 2], scales, plane));
      sum = fma(weights_[s][column], value - own, sum);
    }
    return sum;
  }

 private:
  __device__ static unsigned some_bits(float value) { return __float_as_uint(value); }
  __device__ static unsigned some_bits(double value) { return __double2hiint(value); }

  Real weights_[count][held_columns] = {};
  unsigned pairs_[count][held_columns / 2] = {};
};

}  // namespace surfheat::cuda
