#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#include "core/mirrored.hpp"
#include "core/parallel.hpp"

namespace surfheat {

/// Zeroed memory for plain values, aligned so that no SIMD load straddles a cache line.
template <class T>
class HostArray {
 public:
  explicit HostArray(std::size_t size)
      : values_(static_cast<T*>(::operator new(size * sizeof(T), alignment))) {
    // In parallel, because the first touch of a page is what costs.
    parallel_chunks(size, copy_chunk, [&](std::size_t begin, std::size_t end) {
      std::uninitialized_value_construct(data() + begin, data() + end);
    });
  }

  T* data() { return values_.get(); }
  const T* data() const { return values_.get(); }

  template <class Allocator>
  void write(const std::vector<T, Allocator>& values) {
    parallel_chunks(values.size(), copy_chunk, [&](std::size_t begin, std::size_t end) {
      std::copy(values.data() + begin, values.data() + end, data() + begin);
    });
  }

  void write(const Mirrored<T>& values) { values.copy_to(data()); }

  std::vector<T> read(std::size_t count) const { return {data(), data() + count}; }

  template <class Vector>
  const T* on_host(std::size_t /*count*/, Vector& /*copy*/) const {
    return data();
  }

 private:
  static constexpr std::align_val_t alignment{std::max<std::size_t>(64, alignof(T))};
  static constexpr std::size_t copy_chunk = std::size_t{1} << 18U;

  struct Release {
    void operator()(T* values) const { ::operator delete(values, alignment); }
  };

  std::unique_ptr<T, Release> values_;
};

}  // namespace surfheat
