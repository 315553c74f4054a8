#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/multigrid/outflow.hpp"

namespace surfheat::multigrid {

/// Takes a slice at a time, and so reads the matrix in the order in which it is stored. Vectors
/// must reach to the end of the last slice.
template <>
struct OutflowLoops<CpuExecutor> {
  template <class Value, class Functor>
  static void for_each(CpuExecutor& /*executor*/, Index rows, const Outflow<Value>& outflow,
                       const Functor& functor) {
    parallel_chunks(rows, chunk_rows, [&](std::size_t begin, std::size_t end) {
      visit_rows(outflow, static_cast<Index>(begin), static_cast<Index>(end), functor);
    });
  }

  template <class Value, class Functor>
  static auto reduce(CpuExecutor& /*executor*/, Index rows, const Outflow<Value>& outflow,
                     const Functor& functor) {
    using Result = Functor::Result;
    std::vector<Result> partials(chunk_count(rows, chunk_rows));
    parallel_chunks(rows, chunk_rows, [&](std::size_t begin, std::size_t end) {
      Result partial{};
      visit_rows(
          outflow, static_cast<Index>(begin), static_cast<Index>(end),
          [&](Index row, double value) { partial = Functor::merge(partial, functor(row, value)); });
      partials[begin / chunk_rows] = partial;
    });
    return std::accumulate(partials.begin(), partials.end(), Result{}, Functor::merge);
  }

 private:
  /// Few, since coarse levels have few rows, and long ones.
  static constexpr std::size_t chunk_rows = 32 * slice_rows;

  template <class Value, class Visit>
  static void visit_rows(const Outflow<Value>& outflow, Index begin, Index end, const Visit visit) {
    const auto [conductances, diagonal, x] = outflow;
    for (Index first = begin; first < end; first += slice_rows) {
      const double* const own = x + first;
      std::array<double, slice_rows> sums{};
      for (Index place = conductances.first(first), last = conductances.last(first); place < last;
           place += slice_rows) {
        const Value* const values = conductances.values + place;
        const Index* const columns = conductances.columns + place;
        for (Index i = 0; i < slice_rows; ++i) {
          sums[i] += values[i] * (own[i] - x[columns[i]]);
        }
      }
      const Index count = std::min(slice_rows, end - first);
      for (Index i = 0; i < count; ++i) {
        visit(first + i, sums[i] + diagonal[first + i] * own[i]);
      }
    }
  }
};

}  // namespace surfheat::multigrid
