#pragma once

#include <cstddef>
#include <type_traits>

#include "kernels/device_state.hpp"

namespace surfheat::multigrid {

template <class Executor, class T>
using ArrayOn = typename Executor::template Buffer<T>;

/// The host's own copy of the start of an array.
template <class To, class Array>
RawVector<To> read_as(const Array& array, std::size_t count) {
  using From = std::decay_t<decltype(*array.data())>;
  RawVector<From> copy;
  const From* values = array.on_host(count, copy);
  if constexpr (std::is_same_v<To, From>) {
    if (values == copy.data()) {
      return copy;
    }
  }
  return tabulate(count, [&](std::size_t i) -> To { return values[i]; });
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
