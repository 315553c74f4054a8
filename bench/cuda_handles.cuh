#pragma once

#include <cusparse.h>

#include <stdexcept>
#include <string>

#include "kernels/cuda/status.cuh"

namespace surfheat::bench {

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuSPARSE failed: ") + cusparseGetErrorString(status));
  }
}

inline void check(cudaError_t status) {
  cuda::check(status, "running the baseline");
}

/// Owns a CUDA or cuSPARSE handle.
template <class Handle, auto destroy>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != nullptr) {
      destroy(handle);
    }
  }

  Handle handle = nullptr;
};

}  // namespace surfheat::bench
