#pragma once

#include <algorithm>

#include "core/index.hpp"
#include "kernels/cuda/device_array.cuh"

namespace surfheat::cuda {

inline constexpr int block_threads = 256;

inline unsigned blocks_for(Index count) {
  return (static_cast<unsigned>(count) + block_threads - 1) / block_threads;
}

__device__ inline Index thread_index() {
  return static_cast<Index>(blockIdx.x * blockDim.x + threadIdx.x);
}

template <class Functor>
__global__ void for_each_kernel(Index count, const Functor functor) {
  if (const Index i = thread_index(); i < count) {
    functor(i);
  }
}

/// Calls `functor(i)` on the GPU for each i in [0, count).
template <class Functor>
void for_each(Index count, const Functor& functor) {
  if (count > 0) {
    // Few threads may each have a long task, so they spread over all multiprocessors.
    const unsigned threads = count < 64 * block_threads ? 32 : block_threads;
    for_each_kernel<<<(count + threads - 1) / threads, threads>>>(count, functor);
    check(cudaGetLastError(), "starting a kernel");
  }
}

template <class Functor>
__global__ void reduce_kernel(Index count, const Functor functor,
                              typename Functor::Result* block_values) {
  using Result = typename Functor::Result;
  // Raw bytes, because shared memory cannot run Result's initialisers.
  __shared__ alignas(Result) unsigned char storage[block_threads * sizeof(Result)];
  auto* values = reinterpret_cast<Result*>(storage);

  Result value{};
  for (long long i = thread_index(); i < count; i += gridDim.x * blockDim.x) {
    value = Functor::merge(value, functor(static_cast<Index>(i)));
  }
  values[threadIdx.x] = value;
  for (unsigned half = block_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) {
      values[threadIdx.x] = Functor::merge(values[threadIdx.x], values[threadIdx.x + half]);
    }
  }
  if (threadIdx.x == 0) {
    block_values[blockIdx.x] = values[0];
  }
}

/// Merges `functor(i)` over [0, count) without atomics, so that every run rounds the same way.
class Reducer {
 public:
  template <class Functor>
  auto operator()(Index count, const Functor& functor) {
    start(count, functor);
    return finish<Functor>();
  }

  /// Does not wait, so that several reducers can share one wait.
  template <class Functor>
  void start(Index count, const Functor& functor) {
    using Result = typename Functor::Result;
    static_assert(sizeof(Result) <= max_result_size);
    blocks_ = std::clamp(blocks_for(count), 1U, max_blocks);
    reduce_kernel<<<blocks_, block_threads>>>(count, functor,
                                              static_cast<Result*>(block_results_.get()));
    check(cudaGetLastError(), "starting a reduction");
  }

  /// `Merger` has the `Result` and the `merge` of the functor last started.
  template <class Merger>
  auto finish() const {
    using Result = typename Merger::Result;
    check(cudaStreamSynchronize(nullptr), "reducing");
    const auto* results = static_cast<const Result*>(block_results_.get());
    Result total{};
    for (unsigned block = 0; block < blocks_; ++block) {
      total = Merger::merge(total, results[block]);
    }
    return total;
  }

 private:
  static constexpr unsigned max_blocks = 1024;
  static constexpr std::size_t max_result_size = 128;

  static_assert(max_blocks * max_result_size <= pinned_block_size);

  /// Pinned host memory, which the kernel writes directly: small problems would wait on a copy.
  std::shared_ptr<void> block_results_ = lend_pinned_block();
  unsigned blocks_ = 0;
};

}  // namespace surfheat::cuda
