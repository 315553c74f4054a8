#pragma once

#include <type_traits>
#include <vector>

#include "kernels/device_state.hpp"
#include "kernels/multigrid/sparse_rows.hpp"

namespace surfheat::multigrid {

template <class Executor, class T>
using ArrayOn = typename Executor::template Buffer<T>;

template <class Array>
std::vector<double> read_doubles(const Array& array, std::size_t count) {
  if constexpr (std::is_same_v<decltype(array.data()), const double*>) {
    return array.read(count);
  } else {
    return converted<double>(array.read(count));
  }
}

/// The neighbours in a StageMatrix, without their conductances.
template <class Matrix>
SlicedRows read_links(const Matrix& matrix) {
  SlicedRows links;
  links.slice_starts = matrix.slice_starts.read(matrix.padded_rows / slice_rows + 1);
  links.columns =
      matrix.neighbours.read(static_cast<std::size_t>(links.slice_starts.back()) * slice_rows);
  return links;
}

}  // namespace surfheat::multigrid
