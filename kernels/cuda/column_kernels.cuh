#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/columns/column_patches.hpp"
#include "kernels/cuda/launch.cuh"

namespace surfheat::cuda {

/// What a thread holds of one row, and moves with one instruction.
template <class Real>
struct alignas(16) ColumnGroup {
  static constexpr int size = column_group<Real>;

  /// Adds what flows in over one link, unless either end is a gap.
  __device__ void add_flow(Real rate, const ColumnGroup& other, const ColumnGroup& own) {
#pragma unroll
    for (int c = 0; c < size; ++c) {
      if (const Real difference = other.values[c] - own.values[c]; !isnan(difference)) {
        values[c] = fma(rate, difference, values[c]);
      }
    }
  }

  Real values[size];
};

template <class Real>
__device__ ColumnGroup<Real> next_term(const BasicStage<Real>& stage, const ColumnGroup<Real>& own,
                                       const ColumnGroup<Real>& before,
                                       const ColumnGroup<Real>& flow,
                                       const ColumnGroup<Real>& force) {
  ColumnGroup<Real> next;
#pragma unroll
  for (int c = 0; c < column_group<Real>; ++c) {
    next.values[c] = fma(stage.previous, before.values[c], stage.current * own.values[c]) +
                     fma(stage.forcing, force.values[c], stage.applied * flow.values[c]);
  }
  return next;
}

/// One stage, with a thread for each group of each row; a row has `groups` of them. The
/// threads of a row ask for the same link at the same time, so it is read once for all of them.
template <class Real>
__global__ void __launch_bounds__(block_threads)
    column_stage_kernel(const InterleavedStage<Real> work, const unsigned groups) {
  using Group = ColumnGroup<Real>;
  /// Neighbours whose loads are in flight together. Most rows need one batch.
  constexpr int batch = 6;

  const unsigned at = blockIdx.x * block_threads + threadIdx.x;
  const unsigned row = at / groups;
  if (row >= static_cast<unsigned>(work.rows)) {
    return;
  }
  const Group* __restrict__ current = reinterpret_cast<const Group*>(work.current) + at % groups;
  auto* __restrict__ next = reinterpret_cast<Group*>(work.next);

  const Index end = work.row_starts[row + 1];
  const Group own = current[row * groups];
  const Group force = reinterpret_cast<const Group*>(work.forcing)[at];
  const Group before = work.stage.previous != 0 ? next[at] : Group{};
  Group flow{};
  for (Index first = work.row_starts[row]; first < end; first += batch) {
    Link<Real> links[batch];
    Group others[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      links[k] = first + k < end ? work.links[first + k] : Link<Real>{static_cast<Index>(row), 0};
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      others[k] = current[links[k].neighbour * groups];
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      flow.add_flow(links[k].rate, others[k], own);
    }
  }
  next[at] = next_term(work.stage, own, before, flow, force);
}

inline constexpr int pass_threads = 512;
/// The groups of a row that one block takes.
inline constexpr int pass_lanes = aligned_groups;
/// A patch steps at most this many rows.
inline constexpr int pass_rows = 512;

/// Up to a patch's depth of stages. Blocks read each other's rows, so the results go elsewhere.
template <class Real>
struct ColumnPass {
  using Group = ColumnGroup<Real>;

  BasicStage<Real> stages[column_depth];
  int count;
  /// In a row of the fields.
  unsigned groups;
  const ColumnPatch* patches;
  const Index* member_rows;
  const Index* link_starts;
  const Link<Real>* links;
  const Group* current;
  const Group* previous;
  const Group* forcing;
  Group* next_current;
  Group* next_previous;
};

/// Over a row's links, with the values in shared memory.
template <class Real>
__device__ ColumnGroup<Real> flow_within(const Link<Real>* link, const Link<Real>* end,
                                         const ColumnGroup<Real>* current,
                                         const ColumnGroup<Real>& own) {
  ColumnGroup<Real> flow{};
  const auto add = [&](const Link<Real> entry) {
    const ColumnGroup<Real> other = current[entry.neighbour * pass_lanes];
    flow.add_flow(entry.rate, other, own);
  };
#pragma unroll 1
  for (; link + 3 <= end; link += 3) {
    add(link[0]);
    add(link[1]);
    add(link[2]);
  }
#pragma unroll 1
  for (; link < end; ++link) {
    add(*link);
  }
  return flow;
}

/// Of the size that the launch gives.
extern __shared__ int4 column_memory[];

/// A block takes a few groups of one patch's rows through the pass, with both terms and the links
/// in shared memory. So the fields cross the memory bus once a pass, not once a stage.
template <class Real>
__global__ void __launch_bounds__(pass_threads, 2)
    column_pass_kernel(const __grid_constant__ ColumnPass<Real> pass) {
  using Group = ColumnGroup<Real>;
  constexpr int lanes = pass_lanes;
  constexpr int rows_at_once = pass_threads / lanes;
  constexpr int rows_of_thread = pass_rows / rows_at_once;

  const unsigned blocks_of_patch = pass.groups / lanes;
  const ColumnPatch& patch = pass.patches[blockIdx.x / blocks_of_patch];
  const int lane = static_cast<int>(threadIdx.x % lanes);
  const int first_place = static_cast<int>(threadIdx.x / lanes);
  const Index* member_rows = pass.member_rows + patch.first_member;
  const Index* link_starts = pass.link_starts + patch.first_member;
  const auto in_fields = [&](Index place) {
    return member_rows[place] * pass.groups + blockIdx.x % blocks_of_patch * lanes + lane;
  };

  const Index members = patch.within[pass.count];
  const Index stepped = patch.within[pass.count - 1];
  auto* const memory = reinterpret_cast<Group*>(column_memory);
  Group* current = memory + lane;
  Group* previous = current + members * lanes;
  auto* links = reinterpret_cast<Link<Real>*>(memory + (members + stepped) * lanes);

  // All indices first, and with no branch, so that the thread waits for them once.
  const Index first_link = link_starts[0];
  const Index link_count = link_starts[stepped] - first_link;
  unsigned at[rows_of_thread];
  Index starts[rows_of_thread];
  Index ends[rows_of_thread];
#pragma unroll
  for (int k = 0; k < rows_of_thread; ++k) {
    const Index place = min(first_place + k * rows_at_once, stepped - 1);
    at[k] = in_fields(place);
    starts[k] = link_starts[place] - first_link;
    ends[k] = link_starts[place + 1] - first_link;
  }
  for (Index place = stepped + first_place; place < members; place += rows_at_once) {
    __pipeline_memcpy_async(current + place * lanes, pass.current + in_fields(place),
                            sizeof(Group));
  }
  Group force[rows_of_thread];
#pragma unroll
  for (int k = 0; k < rows_of_thread; ++k) {
    if (const Index place = first_place + k * rows_at_once; place < stepped) {
      __pipeline_memcpy_async(current + place * lanes, pass.current + at[k], sizeof(Group));
      __pipeline_memcpy_async(previous + place * lanes, pass.previous + at[k], sizeof(Group));
      force[k] = pass.forcing[at[k]];
    }
  }
  for (auto link = static_cast<Index>(threadIdx.x); link < link_count; link += pass_threads) {
    __pipeline_memcpy_async(links + link, pass.links + first_link + link, sizeof(Link<Real>));
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);

  for (int ring = pass.count - 1; ring >= 0; --ring) {
    const BasicStage<Real>& stage = pass.stages[pass.count - 1 - ring];
    const Index fresh = patch.within[ring];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < rows_of_thread; ++k) {
      if (const Index place = first_place + k * rows_at_once; place < fresh) {
        const Group own = current[place * lanes];
        const Group flow = flow_within(links + starts[k], links + ends[k], current, own);
        const Group before = stage.previous != 0 ? previous[place * lanes] : Group{};
        const Group next = next_term(stage, own, before, flow, force[k]);
        if (ring > 0) {
          previous[place * lanes] = next;
        } else {
          pass.next_current[at[k]] = next;
          pass.next_previous[at[k]] = own;
        }
      }
    }
    Group* const written = previous;
    previous = current;
    current = written;
  }
}

}  // namespace surfheat::cuda
