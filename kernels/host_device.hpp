#pragma once

/// Marks a function that is written once and runs on both the CPU and the GPU.
#ifdef __CUDACC__
#define SURFHEAT_HOST_DEVICE __host__ __device__
#else
#define SURFHEAT_HOST_DEVICE
#endif
