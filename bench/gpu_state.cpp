#include "bench/gpu_state.hpp"

#include <stdexcept>

#ifdef SURFHEAT_HAS_CUDA
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <fmt/core.h>
#endif

namespace surfheat::bench {

#ifdef SURFHEAT_HAS_CUDA

std::string cuda_versions() {
  int driver = 0;
  int major = 0;
  int minor = 0;
  cudaDriverGetVersion(&driver);
  cusparseGetProperty(MAJOR_VERSION, &major);
  cusparseGetProperty(MINOR_VERSION, &minor);
  return fmt::format("runtime {}.{}, driver {}.{}, cuSPARSE {}.{}", CUDART_VERSION / 1000,
                     CUDART_VERSION % 1000 / 10, driver / 1000, driver % 1000 / 10, major, minor);
}

double gpu_bytes_in_use() {
  std::size_t free = 0;
  std::size_t total = 0;
  if (const cudaError_t status = cudaMemGetInfo(&free, &total); status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
  return static_cast<double>(total - free);
}

#else

std::string cuda_versions() {
  throw std::logic_error("this build has no CUDA");
}

double gpu_bytes_in_use() {
  throw std::logic_error("this build has no CUDA");
}

#endif

}  // namespace surfheat::bench
