#pragma once

// For set-up whose tasks are too long for one thread of a GPU, such as a search around each patch.
//
// A team takes one task: a thread on the CPU, and a block on a GPU. All of a block's threads run
// the task's code alike, with their own copies of its variables, and share out only the team's
// loops. So a task writes to memory only in those.

#include "kernels/bulk/loops.hpp"

#ifdef __CUDACC__
#include "kernels/cuda/team.cuh"
#else
#include "kernels/cpu/team.hpp"
#endif
