#pragma once

#include <cuda_pipeline_primitives.h>

/// Shared memory by its own 32-bit addresses, and copies into it that pass through no register.
namespace surfheat::cuda {

/// A byte in a block's shared memory. One instruction can then unpack, scale and add an index.
using SharedAddress = unsigned;

template <class T>
__device__ T& shared_at(SharedAddress address) {
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

/// threadIdx.x, read anew, so that what is computed from it takes no register between its uses.
__device__ inline int fresh_thread_index() {
  int index = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  return index;
}

/// A value that all lanes of a warp have, in a form that tells the compiler so.
__device__ inline int uniform(int value) {
  return __shfl_sync(~0U, value, 0);
}

/// Starts to copy 4, 8 or 16 bytes, without a branch. Before Ampere the copy is made at once.
template <class T>
__device__ void start_copy_if(bool is_wanted, SharedAddress to, const T* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "{ .reg .pred wanted; setp.ne.s32 wanted, %3, 0;"
      "  @wanted cp.async.ca.shared.global [%0], [%1], %2; }" ::"r"(to),
      "l"(from), "n"(sizeof(T)), "r"(int{is_wanted})
      : "memory");
#else
  if (is_wanted) {
    shared_at<T>(to) = *from;
  }
#endif
}

/// By all `threads` of a block together. Both ends are aligned to 16 bytes, and padded to that.
template <int threads, class T>
__device__ void start_block_copy(SharedAddress to, const T* from, int count) {
  constexpr int bytes = 16;
  const int size = count * static_cast<int>(sizeof(T));
#pragma unroll 1
  for (int done = fresh_thread_index() * bytes; done < size; done += threads * bytes) {
    __pipeline_memcpy_async(&shared_at<char>(to + done), reinterpret_cast<const char*>(from) + done,
                            bytes);
  }
}

__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Into the L2 cache, by all `threads` of a block together.
template <int threads, class T>
__device__ void prefetch_as_block(const T* from, int count) {
  constexpr int line = 128;
  const int size = count * static_cast<int>(sizeof(T));
#pragma unroll 1
  for (int done = fresh_thread_index() * line; done < size; done += threads * line) {
    prefetch(reinterpret_cast<const char*>(from) + done);
  }
}

/// Marks the copies started so far. Loads that start later do not delay `wait_for_copies`.
__device__ inline void mark_copies() {
  __pipeline_commit();
}

/// Waits for this thread's marked copies.
__device__ inline void wait_for_copies() {
  __pipeline_wait_prior(0);
}

}  // namespace surfheat::cuda
