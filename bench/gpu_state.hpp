#pragma once

#include <string>

namespace surfheat::bench {

// These need a build with CUDA, and an open GPU.

/// Of the runtime, the driver and cuSPARSE.
std::string cuda_versions();

/// By all processes together.
double gpu_bytes_in_use();

}  // namespace surfheat::bench
