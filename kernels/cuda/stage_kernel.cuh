#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/texture.cuh"
#include "kernels/packed_operator.hpp"
#include "kernels/stage.hpp"

namespace surfheat::cuda {

/// The texture path: the mesh and the field come through the texture unit.
struct TexturePath {
  template <class T>
  using Gathered = TextureReader<T>;
  template <class T>
  using Streamed = TextureReader<T>;
};

/// The plain path: the same memory, through ordinary loads.
struct PlainPath {
  /// For the field, which neighbouring rows read again.
  template <class T>
  struct Gathered {
    explicit Gathered(const Texture2D<T>& array) : values(array.data()) {}
    __device__ T operator[](Index i) const { return __ldg(values + i); }
    const T* values;
  };
  /// For what a stage reads once: it should not push the field out of the caches.
  template <class T>
  struct Streamed {
    explicit Streamed(const Texture2D<T>& array) : values(array.data()) {}
    __device__ T operator[](Index i) const { return __ldcs(values + i); }
    const T* values;
  };
};

/// A PackedOperator's product with a field, before the capacities. A warp takes a slice.
template <class Path, class Real>
struct RowFlow {
  /// Neighbours whose loads are in flight together. Most rows need one batch.
  static constexpr int batch = 8;

  typename Path::template Gathered<Index> slice_starts;
  typename Path::template Streamed<Index> neighbours;
  typename Path::template Streamed<Real> conductances;
  typename Path::template Gathered<Real> field;

  template <class Matrix>
  RowFlow(const Matrix& matrix, const Texture2D<Real>& weights, const Texture2D<Real>& values)
      : slice_starts(matrix.slice_starts),
        neighbours(matrix.neighbours),
        conductances(weights),
        field(values) {}

  /// The sum of conductance * (neighbour - own).
  __device__ Real operator()(Index row, Real own) const {
    const Index slice = row / slice_rows;
    const Index end = slice_starts[slice + 1];
    Real flow = 0;
    for (Index column = slice_starts[slice]; column < end; column += batch) {
      const Index first = column * slice_rows + row % slice_rows;
      Index neighbour[batch];
      Real conductance[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const bool present = column + k < end;
        neighbour[k] = present ? neighbours[first + k * slice_rows] : row;
        conductance[k] = present ? conductances[first + k * slice_rows] : 0;
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        flow = fma(conductance[k], field[neighbour[k]] - own, flow);
      }
    }
    return flow;
  }
};

/// One stage, with a thread for each row.
template <class Path, class Real>
struct StageRow {
  template <class T>
  using Streamed = typename Path::template Streamed<T>;

  BasicStage<Real> stage;
  RowFlow<Path, Real> flow;
  Streamed<Real> inverse_capacity;
  Streamed<Real> loss;
  bool has_loss;
  Streamed<Real> forcing;
  /// Plain on both paths: it may be `next`, and a kernel must not write a texture that it reads.
  const Real* previous;
  Real* next;

  template <class Matrix>
  StageRow(const Matrix& matrix, const BasicStage<Real>& coefficients,
           const StageFields<Texture2D<Real>>& fields)
      : stage(coefficients),
        flow(matrix, matrix.conductances, fields.current),
        inverse_capacity(matrix.inverse_capacity),
        loss(matrix.loss),
        has_loss(matrix.has_loss),
        forcing(fields.forcing),
        previous(fields.previous.data()),
        next(fields.next.data()) {}

  __device__ void operator()(Index row) const {
    const Real own = flow.field[row];
    const Real before = stage.previous != 0 ? previous[row] : 0;
    const Real force = stage.forcing != 0 ? forcing[row] : 0;
    const Real pull = has_loss ? loss[row] : 0;
    const Real rate = fma(-pull, own, inverse_capacity[row] * flow(row, own));
    next[row] = fma(stage.previous, before, stage.current * own) +
                fma(stage.forcing, force, stage.applied * rate);
  }
};

}  // namespace surfheat::cuda
