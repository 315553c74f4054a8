#pragma once

#include "kernels/cuda/grid_barrier.cuh"
#include "kernels/cuda/held_rows.cuh"

namespace surfheat::cuda {

template <class Real>
struct PatchLaunch {
  PatchView<Real> view;
  Passes<Real> passes;
  PatchMemory memory;
  GridBarrier barrier;
};

/// One block's share of the passes. It takes its patches in turn, with the weights in registers and
/// the fields in shared memory. As slices go stale, the next patch's weights are loaded in their
/// place, so memory is read while the stages run. Each pass goes the other way, so the patch that
/// ends one stays on chip to begin the next, and reads only its halo.
///
/// With `has_hubs` the wide columns do not fit in shared memory, and are read where they lie.
template <class Real, StageTerms terms, bool has_hubs>
class PatchBlock {
 public:
  __device__ PatchBlock(const PatchLaunch<Real>& launch, SharedAddress shared)
      : view_(launch.view),
        passes_(launch.passes),
        memory_(launch.memory),
        barrier_(launch.barrier),
        shared_(shared),
        warp_(uniform(threadIdx.x / slice_rows)),
        current_(shared),
        other_(shared + launch.memory.second_term) {}

  __device__ void run() {
    Index next = blockIdx.x;
    bool is_new = true;
    fetch_first_patch();
    for (int pass = 0;;) {
      list_ ^= is_new ? memory_.list_size : 0;
      const Index stride = (pass % 2 == 0 ? 1 : -1) * static_cast<Index>(gridDim.x);
      const bool moves_on = next + stride >= 0 && next + stride < view_.count;
      next += moves_on ? stride : 0;

      start_block_copy<patch_threads>(next_list(), view_.patches + next, moves_on ? 1 : 0);
      gather(pass, is_new);
      if (is_new) {
        fetch_wide_columns();
      }
      mark_copies();
      wait_for_copies();
      rows_.wait_with_block();
      if (moves_on) {
        fetch_next_members();
        prefetch_next_weights();
      }
      run_stages<Rows::count>(passes_.starts[pass], passes_.starts[pass + 1], moves_on);
      wait_for_copies();
      __syncthreads();
      scatter(pass);

      is_new = moves_on;
      if (moves_on) {
        __syncthreads();
      } else if (++pass < passes_.count) {
        barrier_.meet(pass, warp_);
      } else {
        return;
      }
    }
  }

 private:
  using Rows = HeldRows<Real>;
  static constexpr bool is_recurrence = terms != StageTerms::euler;
  static constexpr bool is_loaded = terms == StageTerms::loaded;

  __device__ SharedAddress own_list() const { return shared_ + memory_.lists + list_; }
  __device__ SharedAddress next_list() const {
    return shared_ + memory_.lists + (list_ ^ memory_.list_size);
  }
  __device__ const Patch& own_patch() const { return shared_at<Patch>(own_list()); }
  __device__ const Patch& next_patch() const { return shared_at<Patch>(next_list()); }
  __device__ int2& wide_extent(int s) const {
    return shared_at<int2>(shared_ + memory_.wide_extents +
                           (s * patch_warps + warp_) * sizeof(int2));
  }

  __device__ void fetch_first_patch() {
    start_block_copy<patch_threads>(next_list(), view_.patches + blockIdx.x, 1);
    mark_copies();
    wait_for_copies();
    __syncthreads();
    fetch_next_members();
    load_next_rows<0, Rows::count>(true);
    wait_for_copies();
    __syncthreads();
  }

  __device__ void fetch_next_members() const {
    const Index first = next_patch().first_member;
    const Index count = next_patch().members;
    start_block_copy<patch_threads>(next_list() + sizeof(Patch), view_.member_rows + first, count);
    start_block_copy<patch_threads>(next_list() + memory_.slots_in_list, view_.member_slots + first,
                                    count);
    mark_copies();
  }

  /// Those whose registers fall free only after the last stage. All weights would overfill the
  /// cache.
  __device__ void prefetch_next_weights() const {
    const Patch& patch = next_patch();
    const std::size_t held = std::size_t{held_entries} * patch.first_slice;
    const std::size_t wide = std::size_t{slice_rows} * patch.first_wide_column;
    const Index entries = held_entries * min(patch.slices, Rows::count * patch_warps * 3 / 8);
    prefetch_as_block<patch_threads>(view_.held_weights + held, entries);
    prefetch_as_block<patch_threads>(view_.held_neighbours + held, entries);
    prefetch_as_block<patch_threads>(view_.wide_weights + wide, slice_rows * patch.wide_columns);
    prefetch_as_block<patch_threads>(view_.wide_neighbours + wide, slice_rows * patch.wide_columns);
    prefetch_as_block<patch_threads>(view_.wide_starts + patch.first_slice, patch.slices + 1);
  }

  template <int from, int to>
  __device__ void load_next_rows(bool is_wanted) {
    rows_.template load<from, to>(view_, next_patch().first_slice,
                                  is_wanted ? uniform(next_patch().slices) : 0, warp_);
  }

  __device__ void fetch_wide_columns() {
    const Patch& patch = own_patch();
    const Index first = patch.first_wide_column;
    if constexpr (!has_hubs) {
      const std::size_t entry = std::size_t{slice_rows} * first;
      const Index entries = slice_rows * patch.wide_columns;
      start_block_copy<patch_threads>(shared_ + memory_.wide_weights, view_.wide_weights + entry,
                                      entries);
      start_block_copy<patch_threads>(shared_ + memory_.wide_neighbours,
                                      view_.wide_neighbours + entry, entries);
    }
    const int s = fresh_thread_index() & (slice_rows - 1);
    int2 extent{};
    if (const Index slice = s * patch_warps + warp_; slice < patch.slices) {
      const Index* starts = view_.wide_starts + patch.first_slice + slice;
      extent = {__ldg(starts) - first, __ldg(starts + 1) - first};
      wide_extent(s) = extent;
    }
    is_wide_ = __ballot_sync(~0U, extent.x < extent.y);
  }

  /// Calls `visit(row, byte offset in a plane, is_owned)`.
  template <class Visit>
  __device__ void for_each_member(const Visit& visit) const {
    const SharedAddress list = own_list();
    const Index count = own_patch().members;
#pragma unroll 2
    for (Index i = fresh_thread_index(); i < count; i += patch_threads) {
      const unsigned slot = shared_at<Slot>(list + memory_.slots_in_list + i * sizeof(Slot));
      visit(shared_at<Index>(list + sizeof(Patch) + i * sizeof(Index)),
            slot % owned_flag * sizeof(Real), slot >= owned_flag);
    }
  }

  __device__ void gather(int pass, bool is_new) const {
    const Real* current = passes_.current[pass % 2];
    const Real* previous = passes_.previous[pass % 2];
    const bool reads_previous = passes_.reads_previous(pass);
    const bool reads_forcing = is_new && passes_.forcing != nullptr;
    const bool reads_loss = is_new && passes_.loss != nullptr;
    const unsigned stepped = own_patch().slices * slice_rows * sizeof(Real);
    const auto clear_if = [&](bool is_wanted, SharedAddress plane) {
      if (is_wanted) {
#pragma unroll 1
        for (unsigned offset = fresh_thread_index() * sizeof(int4); offset < stepped;
             offset += patch_threads * sizeof(int4)) {
          shared_at<int4>(plane + offset) = {};
        }
      }
    };
    clear_if(is_recurrence && !reads_previous, other_);
    clear_if(is_recurrence && is_new && !reads_forcing, shared_ + memory_.forcing);
    clear_if(is_loaded && is_new && !reads_loss, shared_ + memory_.loss);
    clear_if(is_loaded, shared_ + memory_.sum);

    for_each_member([&](Index row, unsigned offset, bool is_owned) {
      const bool is_stale = is_new | !is_owned;
      const bool is_stepped = offset < stepped;
      start_copy_if(is_stale, current_ + offset, current + row);
      if constexpr (is_recurrence) {
        start_copy_if(reads_previous & is_stepped & is_stale, other_ + offset, previous + row);
        start_copy_if(reads_forcing & is_stepped, shared_ + memory_.forcing + offset,
                      passes_.forcing + row);
      }
      if constexpr (is_loaded) {
        start_copy_if(reads_loss & is_stepped, shared_ + memory_.loss + offset, passes_.loss + row);
      }
    });
  }

  /// Runs stages while any warp needs nearly `live` of its slices. Then it frees the last of them
  /// for the next patch, and goes on with fewer, in code that never touches those registers.
  template <int live>
  __device__ void run_stages(int index, int end, bool moves_on) {
    constexpr int freed = Rows::count / 8 + 1;
    constexpr int fewer = live < 2 * freed ? 0 : live - freed;
#pragma unroll 1
    for (; index < end; ++index) {
      const Index slices = uniform(own_patch().slices_within[end - 1 - index]);
      if (slices <= fewer * patch_warps) {
        break;
      }
      const BasicStage<Real> stage = passes_.stages[index];
#pragma unroll
      for (int s = 0; s < live; ++s) {
        if (s >= fewer && s * patch_warps >= slices - warp_) {
          break;
        }
        step_row(s, stage);
      }
      const SharedAddress next = other_;
      other_ = current_;
      current_ = next;
      if (index + 1 < end) {
        __syncthreads();
      }
    }
    load_next_rows<fewer, live>(moves_on);
    if constexpr (fewer > 0) {
      run_stages<fewer>(index, end, moves_on);
    }
  }

  __device__ Real add_wide_columns(int s, Real own, Real rate) const {
    const int2 extent = wide_extent(s);
    const unsigned lane = threadIdx.x % slice_rows;
    Index column = extent.x;
#pragma unroll(has_hubs ? 4 : 1)
    do {
      const unsigned entry = slice_rows * column + lane;
      Slot slot = 0;
      Real weight = 0;
      if constexpr (has_hubs) {
        const std::size_t place = std::size_t{slice_rows} * own_patch().first_wide_column + entry;
        slot = __ldg(view_.wide_neighbours + place);
        weight = __ldg(view_.wide_weights + place);
      } else {
        slot = shared_at<Slot>(shared_ + memory_.wide_neighbours + entry * sizeof(Slot));
        weight = shared_at<Real>(shared_ + memory_.wide_weights + entry * sizeof(Real));
      }
      rate = fma(weight, shared_at<Real>(current_ + slot * sizeof(Real)) - own, rate);
    } while (++column < extent.y);
    return rate;
  }

  __device__ void step_row(int s, const BasicStage<Real>& stage) const {
    const unsigned offset = (s * patch_threads + threadIdx.x) * sizeof(Real);
    const Real own = shared_at<Real>(current_ + offset);
    Real rate = rows_.rate(s, current_, own);
    if ((is_wide_ >> s & 1U) != 0) {
      rate = add_wide_columns(s, own, rate);
    }
    if constexpr (is_loaded) {
      rate = fma(-shared_at<Real>(shared_ + memory_.loss + offset), own, rate);
      Real& sum = shared_at<Real>(shared_ + memory_.sum + offset);
      sum = fma(stage.summed, own, sum);
    }
    Real change = stage.applied * rate;
    Real carried = stage.current * own;
    if constexpr (is_recurrence) {
      change = fma(stage.forcing, shared_at<Real>(shared_ + memory_.forcing + offset), change);
      carried = fma(stage.previous, shared_at<Real>(other_ + offset), carried);
    }
    shared_at<Real>(other_ + offset) = carried + change;
  }

  __device__ void scatter(int pass) const {
    Real* next = passes_.current[1 - pass % 2];
    Real* previous = passes_.previous[1 - pass % 2];
    const bool writes_previous = passes_.reads_previous(pass + 1);
    for_each_member([&](Index row, unsigned offset, bool is_owned) {
      if (is_owned) {
        next[row] = shared_at<Real>(current_ + offset);
        if (writes_previous) {
          previous[row] = shared_at<Real>(other_ + offset);
        }
        if (is_loaded && passes_.sum != nullptr) {
          // No other thread adds to this row. An atomic just does not wait for the old value.
          atomicAdd(passes_.sum + row, shared_at<Real>(shared_ + memory_.sum + offset));
        }
      }
    });
  }

  const PatchView<Real>& view_;
  const Passes<Real>& passes_;
  const PatchMemory& memory_;
  const GridBarrier& barrier_;
  SharedAddress shared_;
  int warp_;
  /// The planes of the latest term, and of the one before, which the next replaces.
  SharedAddress current_;
  SharedAddress other_;
  /// The offset of this patch's list from the first.
  unsigned list_ = 0;
  /// A bit for each of the warp's slices that has wide columns.
  unsigned is_wide_ = 0;
  Rows rows_;
};

template <class Real, StageTerms terms, bool has_hubs>
__global__ void __launch_bounds__(patch_threads, 1)
    patch_kernel(const __grid_constant__ PatchLaunch<Real> launch) {
  extern __shared__ int4 shared[];
  PatchBlock<Real, terms, has_hubs>(launch, __cvta_generic_to_shared(shared)).run();
}

}  // namespace surfheat::cuda
