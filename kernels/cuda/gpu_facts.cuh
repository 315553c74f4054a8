#pragma once

#include <cstddef>

#include "kernels/cuda/status.cuh"

namespace surfheat::cuda {

inline int attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "describing the GPU");
  check(cudaDeviceGetAttribute(&value, which, device), "describing the GPU");
  return value;
}

/// Most cards outside data centres have few float64 units.
template <class Real>
bool is_slow_in() {
  return sizeof(Real) == 8 && attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) > 4;
}

inline std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measuring its memory");
  return free;
}

}  // namespace surfheat::cuda
