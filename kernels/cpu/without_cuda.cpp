// Takes the place of kernels/cuda in a build without nvcc.

#include "kernels/device.hpp"

#ifndef SURFHEAT_HAS_CUDA
namespace surfheat {

std::unique_ptr<Device> open_gpu() {
  throw GpuUnavailable("this surfheat was built without CUDA; install nvcc, and build it again");
}

bool has_started_gpu() {
  return false;
}

bool built_with_cuda() {
  return false;
}

}  // namespace surfheat
#endif
