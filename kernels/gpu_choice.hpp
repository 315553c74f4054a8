#pragma once

namespace surfheat {

/// Leaves this process one of the GPUs that it may use: number `turn`, modulo their count. With
/// none, it does nothing. It narrows CUDA_VISIBLE_DEVICES, which binds every thread, so call it
/// before CUDA starts.
void keep_one_gpu(int turn);

}  // namespace surfheat
