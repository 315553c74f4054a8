#pragma once

#include "kernels/cuda/shared_memory.cuh"

namespace surfheat::cuda {

/// Where the blocks of a cooperative launch wait for each other. CUDA's own grid barrier spins in
/// one thread, after which the compiler no longer takes warps to be converged, and keeps in vector
/// registers what would fit in uniform ones. Here a whole warp spins.
struct GridBarrier {
  /// Counts every block's every arrival, and may wrap around.
  unsigned* arrivals;
  /// Its value when the launch begins.
  unsigned earlier_arrivals;

  /// `meeting` counts from 1 in each launch. Afterwards a block sees what all others wrote before.
  __device__ void meet(int meeting, int warp) const {
    __syncthreads();
    if (warp == 0) {
      asm volatile(
          "{ .reg .pred first; setp.eq.s32 first, %1, 0;"
          "  @first red.release.gpu.global.add.u32 [%0], 1; }" ::"l"(arrivals),
          "r"(fresh_thread_index())
          : "memory");
      const unsigned all = earlier_arrivals + meeting * gridDim.x;
      unsigned seen = 0;
      do {
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(arrivals) : "memory");
      } while (__any_sync(~0U, static_cast<int>(seen - all) < 0));
    }
    __syncthreads();
  }
};

}  // namespace surfheat::cuda
