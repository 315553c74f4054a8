#pragma once

/// Marks a function that is written once and runs on both the CPU and the GPU.
#ifdef __CUDACC__
#define SURFHEAT_HOST_DEVICE __host__ __device__
#define SURFHEAT_OUT_OF_LINE __noinline__
#else
#define SURFHEAT_HOST_DEVICE
#define SURFHEAT_OUT_OF_LINE __attribute__((noinline))
#endif

/// On a CPU, only code that is inlined gets the SIMD instructions of its caller.
#define SURFHEAT_INLINE inline __attribute__((always_inline))

/// Before a loop whose turns do not depend on each other.
#if defined(__CUDACC__) || defined(__clang__)
#define SURFHEAT_INDEPENDENT
#else
#define SURFHEAT_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace surfheat {

/// For what a kernel reads once: on a GPU, it does not push the fields out of the caches.
template <class T>
SURFHEAT_INLINE SURFHEAT_HOST_DEVICE T read_once(const T* place) {
#ifdef __CUDA_ARCH__
  return __ldcs(place);
#else
  return *place;
#endif
}

}  // namespace surfheat
