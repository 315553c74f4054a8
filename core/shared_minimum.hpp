#pragma once

#include <atomic>

namespace surfheat {

/// Lowers a value that other threads may be lowering too. The least wins, whatever their order.
/// None may read it until the loop has ended.
template <class Number>
void lower_shared(Number& value, Number limit) {
  const std::atomic_ref shared(value);
  Number seen = shared.load(std::memory_order_relaxed);
  while (limit < seen && !shared.compare_exchange_weak(seen, limit, std::memory_order_relaxed)) {
  }
}

}  // namespace surfheat
