#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace surfheat {

/// Of the caller's loops. A CallScope sets it.
int thread_count();

/// Whether the caller is one of the threads that share a loop's chunks.
bool in_parallel_loop();

inline constexpr std::size_t default_chunk_size = 4096;

inline std::size_t chunk_count(std::size_t count, std::size_t chunk_size = default_chunk_size) {
  return (count + chunk_size - 1) / chunk_size;
}

/// Calls `body(begin, end)` in parallel on consecutive chunks of [0, count). The chunks do not
/// depend on the thread count. An exception from `body` reaches the caller. Before any chunk, it
/// throws Interrupted if the call is to stop.
void parallel_chunks(std::size_t count, std::size_t chunk_size,
                     const std::function<void(std::size_t, std::size_t)>& body);

/// Does each of a few tasks on one thread.
inline void parallel_invoke(const std::vector<std::function<void()>>& tasks) {
  parallel_chunks(tasks.size(), 1, [&](std::size_t task, std::size_t /*next*/) { tasks[task](); });
}

/// Calls `body(i)` in parallel for each i in [0, count).
template <class Integer, class Body>
void parallel_for(Integer count, const Body& body, std::size_t chunk_size = default_chunk_size) {
  parallel_chunks(static_cast<std::size_t>(count), chunk_size,
                  [&](std::size_t begin, std::size_t end) {
                    for (std::size_t i = begin; i < end; ++i) {
                      body(static_cast<Integer>(i));
                    }
                  });
}

/// Combines `term(i)` over [0, count) in a fixed order, so that rounding is the same on any number
/// of threads.
template <class Integer, class Total, class Term, class Combine>
Total parallel_reduce(Integer count, const Total& identity, const Term& term,
                      const Combine& combine) {
  struct Partial {  // Wrapped, because threads cannot share a vector<bool>.
    Total value;
  };
  const auto size = static_cast<std::size_t>(count);
  std::vector<Partial> partials(size / default_chunk_size + 1, Partial{identity});
  parallel_chunks(size, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    Total value = identity;
    for (std::size_t i = begin; i < end; ++i) {
      value = combine(value, term(static_cast<Integer>(i)));
    }
    partials[begin / default_chunk_size].value = value;
  });
  Total total = identity;
  for (const Partial& partial : partials) {
    total = combine(total, partial.value);
  }
  return total;
}

template <class Integer, class Term>
auto parallel_sum(Integer count, const Term& term) {
  using Total = decltype(term(count));
  return parallel_reduce(count, Total{}, term, std::plus<>{});
}

/// Whether `test(i)` holds for any i in [0, count).
template <class Integer, class Test>
bool parallel_any(Integer count, const Test& test) {
  return parallel_reduce(count, false, test, std::logical_or<>{});
}

}  // namespace surfheat
