#pragma once

#include <type_traits>
#include <vector>

#include "kernels/device_state.hpp"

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

/// Zeroed vectors of whole slices, in one allocation, since each is slow on a GPU.
template <class Executor>
class VectorSet {
 public:
  VectorSet(int count, Index rows)
      : stride_(static_cast<std::size_t>((rows / slice_rows + 1) | 1) * slice_rows),
        values_(count * stride_) {}

  double* operator[](int vector) { return values_.data() + vector * stride_; }

 private:
  /// An odd number of slices, so that the vectors do not compete for the same sets of a cache.
  std::size_t stride_;
  ArrayOn<Executor, double> values_;
};

}  // namespace surfheat::multigrid
