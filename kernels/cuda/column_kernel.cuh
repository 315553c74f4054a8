#pragma once

#include <cstddef>

#include "kernels/columns/interleaved_stage.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/parallel.hpp"

namespace surfheat::cuda {

/// What a thread holds of one row, and moves with one instruction.
template <class Real>
struct alignas(16) ColumnGroup {
  Real values[column_group<Real>];
};

/// A thread for each group of each row; a row has 2^`group_bits` groups. The threads of a row ask
/// for the same link at the same time, so it is read once for all of them.
template <class Real>
__global__ void __launch_bounds__(block_threads)
    column_kernel(const InterleavedStage<Real> work, const unsigned group_bits) {
  using Group = ColumnGroup<Real>;
  /// Neighbours whose loads are in flight together. Most rows need one batch.
  constexpr int batch = 6;

  const std::size_t at = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  const std::size_t row = at >> group_bits;
  if (row >= static_cast<std::size_t>(work.rows)) {
    return;
  }
  const BasicStage<Real>& stage = work.stage;
  const Group* __restrict__ current =
      reinterpret_cast<const Group*>(work.current) + (at - (row << group_bits));
  auto* __restrict__ next = reinterpret_cast<Group*>(work.next);

  const Index end = work.row_starts[row + 1];
  Index first = work.row_starts[row];
  const Group own = current[row << group_bits];
  const Group force = reinterpret_cast<const Group*>(work.forcing)[at];
  Group result = stage.previous != 0 ? next[at] : Group{};
  Group rate{};
  for (; first < end; first += batch) {
    Link<Real> links[batch];
    Group others[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      links[k] = first + k < end ? work.links[first + k] : Link<Real>{static_cast<Index>(row), 0};
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      others[k] = current[static_cast<std::size_t>(links[k].neighbour) << group_bits];
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
#pragma unroll
      for (int c = 0; c < column_group<Real>; ++c) {
        if (const Real difference = others[k].values[c] - own.values[c]; !isnan(difference)) {
          rate.values[c] = fma(links[k].rate, difference, rate.values[c]);
        }
      }
    }
  }
#pragma unroll
  for (int c = 0; c < column_group<Real>; ++c) {
    result.values[c] = fma(stage.previous, result.values[c], stage.current * own.values[c]) +
                       fma(stage.forcing, force.values[c], stage.applied * rate.values[c]);
  }
  next[at] = result;
}

template <class Real>
void run_stage(const InterleavedStage<Real>& work) {
  unsigned group_bits = 0;
  while (column_group<Real> << group_bits < work.width) {
    ++group_bits;
  }
  const std::size_t threads = static_cast<std::size_t>(work.rows) << group_bits;
  column_kernel<<<static_cast<unsigned>(chunk_count(threads, block_threads)), block_threads>>>(
      work, group_bits);
  check(cudaGetLastError(), "starting a stage");
}

}  // namespace surfheat::cuda
