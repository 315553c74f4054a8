#pragma once

// Like a sort, the search that patches are made by has its own form for each processor. Both find
// the same rows in the same order.

#include "kernels/bulk/teams.hpp"

#ifdef __CUDACC__
#include "kernels/cuda/rings.cuh"
#else
#include "kernels/cpu/rings.hpp"
#endif
