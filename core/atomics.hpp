#pragma once

// For whole numbers that the threads of one loop share, on either processor. None orders any other
// access to memory.

#include <atomic>
#include <type_traits>

#include "core/host_device.hpp"

namespace surfheat {

template <class Number>
SURFHEAT_HOST_DEVICE Number load_shared(Number& value) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile Number*>(&value);
#else
  return std::atomic_ref(value).load(std::memory_order_relaxed);
#endif
}

template <class Number>
SURFHEAT_HOST_DEVICE void store_shared(Number& value, std::type_identity_t<Number> next) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile Number*>(&value) = next;
#else
  std::atomic_ref(value).store(next, std::memory_order_relaxed);
#endif
}

/// Stores `next` if the value is `expected`. Returns what it was.
template <class Number>
SURFHEAT_HOST_DEVICE Number replace_shared(Number& value, Number expected, Number next) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&value, expected, next);
#else
  std::atomic_ref(value).compare_exchange_strong(expected, next, std::memory_order_relaxed);
  return expected;
#endif
}

template <class Number>
SURFHEAT_HOST_DEVICE void add_shared(Number& value, Number more) {
#ifdef __CUDA_ARCH__
  atomicAdd(&value, more);
#else
  std::atomic_ref(value).fetch_add(more, std::memory_order_relaxed);
#endif
}

/// The least wins, whatever the threads' order. None may read it until the loop has ended. On the
/// host it takes a double too.
template <class Number>
SURFHEAT_HOST_DEVICE void lower_shared(Number& value, Number limit) {
#ifdef __CUDA_ARCH__
  atomicMin(&value, limit);
#else
  const std::atomic_ref shared(value);
  Number seen = shared.load(std::memory_order_relaxed);
  while (limit < seen && !shared.compare_exchange_weak(seen, limit, std::memory_order_relaxed)) {
  }
#endif
}

}  // namespace surfheat
