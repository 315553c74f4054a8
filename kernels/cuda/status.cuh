#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#include "core/processor.hpp"

namespace surfheat::cuda {

/// Throws unless `status` is success. `action` completes "while ...". Destructors do not call it:
/// they have no one to tell.
inline void check(cudaError_t status, const char* action) {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // Clears it: the device is still usable.
    throw GpuOutOfMemory(
        "the GPU is out of memory; try solver.precision = \"float32\", or the cpu back end");
  }
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA failed while ") + action + ": " +
                             cudaGetErrorString(status));
  }
}

}  // namespace surfheat::cuda
