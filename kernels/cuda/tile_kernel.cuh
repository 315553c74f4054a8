#pragma once

#include "kernels/cuda/cuda_executor.cuh"
#include "kernels/cuda/shared_memory.cuh"
#include "kernels/physics/tile_work.hpp"

namespace surfheat::cuda {

constexpr int tile_threads = CudaExecutor::teams_per_tile * slice_rows;
constexpr int rows_per_thread = tile_rows / tile_threads;

/// A warp, whose threads each have a row in some slices of a tile. Without `has_rare`, programs
/// have no calls to the maths library, which would cost every load its registers. The same goes
/// for species and enthalpy.
template <bool has_rare, bool with_values>
struct WarpTeam {
  static constexpr bool has_values = with_values;
  static constexpr int lanes = rows_per_thread;
  static constexpr int stride = slice_rows;
  static constexpr int per_tile = CudaExecutor::teams_per_tile;
  static constexpr std::size_t alignment = alignof(double);
  static constexpr unsigned all = ~0U;

  int offset;
  int rank;

  /// All are asked for at once, so that they are there by the time that they are needed.
  template <class T>
  struct Lanes {
    __device__ explicit Lanes(const T* list) {
      for (int k = 0; k < lanes; ++k) {
        values[k] = list != nullptr ? list[k * stride] : 0;
      }
    }
    __device__ T operator[](int k) const { return values[k]; }

    T values[lanes];
  };

  __device__ bool is_leader() const { return offset % slice_rows == 0; }
  __device__ bool is_first(bool flag) const {
    __syncwarp();
    return __ffs(static_cast<int>(__ballot_sync(all, flag))) - 1 == offset % slice_rows;
  }
  /// No other thread adds to it. An atomic just does not wait for the old value.
  __device__ static void add(double& total, double amount) { atomicAdd(&total, amount); }

  template <class Test>
  __device__ static bool any(const Test& test) {
    bool holds = false;
    for (int k = 0; k < lanes; ++k) {
      holds |= test(k);
    }
    return __any_sync(all, holds) != 0;
  }

  template <class Term, class Merge>
  __device__ static double fold(const Term& term, const Merge& merge) {
    double total = term(0);
    for (int k = 1; k < lanes; ++k) {
      total = merge(total, term(k));
    }
    for (int distance = slice_rows / 2; distance > 0; distance /= 2) {
      total = merge(total, __shfl_xor_sync(all, total, distance));
    }
    return total;
  }
  template <class Term>
  __device__ static double sum(const Term& term) {
    return fold(term, [](double a, double b) { return a + b; });
  }
  template <class Term>
  __device__ static double greatest(const Term& term) {
    return fold(term, [](double a, double b) { return greater_of(a, b); });
  }

  __device__ static void evaluate(const ValueView& value, const ProgramInputs& inputs,
                                  const double* temperature, double* result) {
    program::run<lanes, stride, has_rare, has_values>(value, inputs, temperature, result);
  }
};

template <class Real>
struct TileLaunch {
  TileStage<Real> stage;
  Index slices;
  bool through_textures;
  RowFlow<TexturePath, Real> texture_flow;
  RowFlow<PlainPath, Real> plain_flow;
};

/// As RowFlow, for a thread's rows in `lanes` slices, with the loads of all in flight together.
template <int lanes, class Real>
__device__ void conduct(const RowFlow<PlainPath, Real>& matrix, Index first_slice, Index slices,
                        int lane, Real (&flow)[lanes]) {
  constexpr int batch = 7;
  const Real* field = matrix.field.values;
  Index starts[lanes + 1];
  for (int k = 0; k <= lanes; ++k) {
    starts[k] = matrix.slice_starts[min(first_slice + k, slices)];
  }
  Index neighbour[lanes][batch];
  Real conductance[lanes][batch];
#pragma unroll
  for (int k = 0; k < lanes; ++k) {
    const std::size_t first = std::size_t{slice_rows} * starts[k] + lane;
    const Index* neighbours = matrix.neighbours.values + first;
    const Real* conductances = matrix.conductances.values + first;
#pragma unroll
    for (int column = 0; column < batch; ++column) {
      const bool is_there = column < starts[k + 1] - starts[k];
      neighbour[k][column] = is_there ? __ldcs(neighbours + column * slice_rows)
                                      : (first_slice + k) * slice_rows + lane;
      conductance[k][column] = is_there ? __ldcs(conductances + column * slice_rows) : 0;
    }
  }
  Real own[lanes];
#pragma unroll
  for (int k = 0; k < lanes; ++k) {
    own[k] = __ldg(field + (first_slice + k) * slice_rows + lane);
    flow[k] = 0;
#pragma unroll
    for (int column = 0; column < batch; ++column) {
      flow[k] = fma(conductance[k][column], __ldg(field + neighbour[k][column]) - own[k], flow[k]);
    }
  }
#pragma unroll
  for (int k = 0; k < lanes; ++k) {
#pragma unroll 4
    for (Index column = starts[k] + batch; column < starts[k + 1]; ++column) {
      const Index entry = column * slice_rows + lane;
      flow[k] = fma(matrix.conductances[entry], __ldg(field + matrix.neighbours[entry]) - own[k],
                    flow[k]);
    }
  }
}

/// The rows of a species that stays put have no entries.
template <class Real>
__device__ bool conducts(const TileLaunch<Real>& launch, Index first_slice) {
  const auto& starts = launch.plain_flow.slice_starts;
  return starts[min(first_slice, launch.slices)] <
         starts[min(first_slice + rows_per_thread, launch.slices)];
}

/// The product needs all the registers. What comes after it starts on its way to the cache before.
template <TileTask kind, bool has_values, class Real>
__device__ void prefetch_loads(const TileStage<Real>& stage, Index tile, Index row, int lane) {
  prefetch(stage.tiles.capacity + row);
  prefetch(stage.start + row);
  for (const Real* field : {stage.change, stage.start_rate,
                            kind == TileTask::rate ? stage.error : stage.earlier_change}) {
    if (field != nullptr) {
      prefetch(field + row);
    }
  }
  if constexpr (has_values) {
    // The programs would ask for the other fields one after another.
    constexpr Index most_fields = 4;
    const Index stride = stage.tiles.field_stride;
    for (Index field = 0; field < most_fields && stride > 0 &&
                          field * stride < static_cast<Index>(gridDim.x) * tile_rows;
         ++field) {
      prefetch(stage.values + field * stride + row % stride);
    }
  }
  const TileHeader* header = stage.tiles.headers + tile;
  prefetch(stage.tiles.entries + header->first_entry + lane % 4);
  if (const Index block = header->first_numbers + lane / 8; block < header[1].first_numbers) {
    prefetch(stage.tiles.numbers + std::size_t{tile_rows} * block + lane % 8 * 16);
  }
}

/// A whole stage in one pass through memory: the product, the loads, the sums and the recurrence. A
/// block takes a tile, so that the compiler knows all its threads to branch alike.
template <class Real, TileTask kind, bool has_rare, bool has_values>
__global__ void __launch_bounds__(tile_threads, kind == TileTask::rate ? 8 : 10)
    tile_kernel(const __grid_constant__ TileLaunch<Real> launch) {
  using Work = TileWork<WarpTeam<has_rare, has_values>, Real, kind>;
  constexpr int lanes = rows_per_thread;
  const TileStage<Real>& stage = launch.stage;
  const auto tile = static_cast<Index>(blockIdx.x);
  const int lane = static_cast<int>(threadIdx.x % slice_rows);
  const int rank = uniform(static_cast<int>(threadIdx.x / slice_rows));
  const WarpTeam<has_rare, has_values> team{rank * lanes * slice_rows + lane, rank};
  if (kind == TileTask::stage && Work::rests(stage, team, tile)) {
    return;
  }

  Real flow[lanes] = {};
  if constexpr (kind != TileTask::begin) {
    const Index first_row = tile * tile_rows + team.offset - lane;
    prefetch_loads<kind, has_values>(stage, tile, first_row + lane * lanes, lane);
    if (launch.through_textures) {
      for (int k = 0; k < lanes; ++k) {
        if (const Index row = first_row + k * slice_rows + lane; row / slice_rows < launch.slices) {
          flow[k] = launch.texture_flow(row, launch.texture_flow.field[row]);
        }
      }
    } else if (!has_values || conducts(launch, first_row / slice_rows)) {
      conduct(launch.plain_flow, first_row / slice_rows, launch.slices, lane, flow);
    }
  }
  Work work(stage, team, tile, tile * tile_rows);
  work.run([&](double* rate) {
    for (int k = 0; k < lanes; ++k) {
      rate[k] = work.capacity()[k] > 0 ? flow[k] * __drcp_rn(work.capacity()[k]) : 0;
    }
  });
}

template <class Real, TileTask kind>
auto tile_kernel_for(const TilesView& tiles) {
  const bool has_rare = tiles.has_rare_operation;
  if (tiles.field_stride > 0 || tiles.enthalpy.laws > 0) {
    return has_rare ? tile_kernel<Real, kind, true, true> : tile_kernel<Real, kind, false, true>;
  }
  return has_rare ? tile_kernel<Real, kind, true, false> : tile_kernel<Real, kind, false, false>;
}

template <class Real, class Matrix>
void CudaExecutor::run_tiles(Index count, const TileStage<Real>& stage, const Matrix& matrix,
                             const Texture2D<Real>& conductances,
                             const Texture2D<Real>& potential) const {
  const TileLaunch<Real> launch{stage,
                                matrix.padded_rows / slice_rows,
                                through_textures,
                                {matrix, conductances, potential},
                                {matrix, conductances, potential}};
  auto kernel = tile_kernel<Real, TileTask::begin, true, true>;
  if (stage.task == TileTask::rate) {
    kernel = tile_kernel_for<Real, TileTask::rate>(stage.tiles);
  } else if (stage.task == TileTask::stage) {
    kernel = tile_kernel_for<Real, TileTask::stage>(stage.tiles);
  }
  kernel<<<count, tile_threads>>>(launch);
  check(cudaGetLastError(), "starting a stage");
}

}  // namespace surfheat::cuda
