#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace surfheat {

/// Sets how many threads the CPU loops use. Call it only while no loop runs.
void set_thread_count(int threads);

/// By default, the cores that the process's affinity mask allows.
int thread_count();

inline constexpr std::size_t default_chunk_size = 4096;

/// Calls `body(begin, end)` in parallel on consecutive chunks of [0, count). The chunks do not
/// depend on the thread count. An exception from `body` reaches the caller.
void parallel_chunks(std::size_t count, std::size_t chunk_size,
                     const std::function<void(std::size_t, std::size_t)>& body);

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
template <class Integer, class Result, class Term, class Combine>
Result parallel_reduce(Integer count, const Result& identity, const Term& term,
                       const Combine& combine) {
  struct Partial {  // Wrapped, because threads cannot share a vector<bool>.
    Result value;
  };
  const auto size = static_cast<std::size_t>(count);
  std::vector<Partial> partials(size / default_chunk_size + 1, Partial{identity});
  parallel_chunks(size, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    Result value = identity;
    for (std::size_t i = begin; i < end; ++i) {
      value = combine(value, term(static_cast<Integer>(i)));
    }
    partials[begin / default_chunk_size].value = value;
  });
  Result total = identity;
  for (const Partial& partial : partials) {
    total = combine(total, partial.value);
  }
  return total;
}

template <class Integer, class Term>
auto parallel_sum(Integer count, const Term& term) {
  using Result = decltype(term(count));
  return parallel_reduce(count, Result{}, term, std::plus<>{});
}

/// Sorts by `<`. Equal items keep their order, so the result is the same on any number of threads.
template <class Item>
void parallel_sort(std::vector<Item>& items) {
  const std::size_t size = items.size();
  const auto at = [](std::vector<Item>& list, std::size_t i) {
    return list.begin() + static_cast<std::ptrdiff_t>(i);
  };
  std::size_t run = std::max(default_chunk_size, size / thread_count() + 1);
  parallel_chunks(size, run, [&](std::size_t begin, std::size_t end) {
    std::stable_sort(at(items, begin), at(items, end));
  });
  for (; run < size; run *= 2) {
    parallel_chunks(size, 2 * run, [&](std::size_t begin, std::size_t end) {
      std::inplace_merge(at(items, begin), at(items, std::min(begin + run, end)), at(items, end));
    });
  }
}

}  // namespace surfheat
