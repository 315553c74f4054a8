#pragma once

// The GPU's side of kernels/bulk/teams.hpp. kernels/cpu/team.hpp says what each function does.

#include "kernels/cuda/bulk.cuh"
#include "kernels/cuda/gpu_facts.cuh"

namespace surfheat::inline on_gpu::bulk {

/// Each loop begins and ends with a barrier, so that no thread writes what another has yet to read.
class Team {
 public:
  static constexpr Index threads = 512;
  /// For the team's own counts, and for aligning what it hands out.
  static constexpr std::size_t spare_bytes = 1024;

  __device__ Team(std::span<char> shared, std::span<char> global)
      : shared_(shared), global_(global), counts_(take<Index>(threads / warp_size)) {}

  template <class Item>
  __device__ Item* take(std::size_t count) {
    const std::size_t bytes = (count * sizeof(Item) + 15) / 16 * 16;
    if (bytes > shared_.size() && bytes > global_.size()) {
      __trap();
    }
    return reinterpret_cast<Item*>(bytes <= shared_.size() ? split(shared_, bytes)
                                                           : split(global_, bytes));
  }

  template <class Body>
  __device__ void for_each(Index count, const Body& body) const {
    __syncthreads();
    for (Index i = rank(); i < count; i += threads) {
      body(i);
    }
    __syncthreads();
  }

  template <class Test, class Put>
  __device__ Index select(Index count, const Test& test, const Put& put) const {
    Index total = 0;
    for (Index first = 0; first < count; first += threads) {
      __syncthreads();
      const Index i = first + rank();
      const bool passes = i < count && test(i);
      const unsigned votes = __ballot_sync(~0U, passes);
      if (rank() % warp_size == 0) {
        counts_[rank() / warp_size] = __popc(votes);
      }
      __syncthreads();
      Index before = total + __popc(votes & ((1U << rank() % warp_size) - 1));
      for (Index warp = 0; warp < threads / warp_size; ++warp) {
        before += warp < rank() / warp_size ? counts_[warp] : 0;
        total += counts_[warp];
      }
      if (i < count) {
        put(i, passes, before);
      }
    }
    __syncthreads();
    return total;
  }

  template <class Test>
  __device__ Index first_where(Index begin, Index end, const Test& test) const {
    for_each(1, [&](Index /*only*/) { counts_[0] = end; });
    for (; begin < end; begin += threads) {
      const bool passes = rank() < end - begin && test(begin + rank());
      if (passes) {
        atomicMin(counts_, begin + rank());
      }
      if (__syncthreads_or(passes) != 0) {
        break;
      }
    }
    return counts_[0];
  }

 private:
  static constexpr Index warp_size = 32;

  static __device__ Index rank() { return static_cast<Index>(threadIdx.x); }
  static __device__ char* split(std::span<char>& room, std::size_t bytes) {
    char* const first = room.data();
    room = room.subspan(bytes);
    return first;
  }

  std::span<char> shared_;
  std::span<char> global_;
  Index* counts_;
};

template <class Task>
__global__ void __launch_bounds__(Team::threads, 1)
    team_kernel(Index count, std::size_t shared_bytes, char* scratch, std::size_t scratch_bytes,
                const Task task) {
  extern __shared__ int4 team_memory[];
  for (auto i = static_cast<Index>(blockIdx.x); i < count; i += gridDim.x) {
    Team team({reinterpret_cast<char*>(team_memory), shared_bytes},
              {scratch + blockIdx.x * scratch_bytes, scratch_bytes});
    task(team, i);
    __syncthreads();
  }
}

template <class Task>
void for_each_team(Index count, std::size_t scratch_bytes, const Task& task) {
  if (count == 0) {
    return;
  }
  scratch_bytes = (scratch_bytes + Team::spare_bytes) / 16 * 16;
  const int blocks = std::min(count, cuda::attribute(cudaDevAttrMultiProcessorCount));
  const int most_shared = cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const std::size_t shared_bytes = std::min<std::size_t>(scratch_bytes, most_shared);
  Mirrored<char> scratch(here, blocks * scratch_bytes);
  cuda::check(cudaFuncSetAttribute(team_kernel<Task>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   most_shared),
              "preparing a kernel");
  team_kernel<<<blocks, Team::threads, shared_bytes>>>(count, shared_bytes, scratch.edit_on(here),
                                                       scratch_bytes, task);
  cuda::check(cudaGetLastError(), "starting a kernel");
}

}  // namespace surfheat::inline on_gpu::bulk
