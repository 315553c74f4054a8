#pragma once

#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "kernels/parallel_scan.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {

/// `test(i)` for each i in [0, count), in parallel.
template <class Test>
Flags flags_where(Index count, const Test& test) {
  Flags flags(count);
  parallel_for(count, [&](Index i) { flags[i] = test(i); });
  return flags;
}

/// Sets a flag that other threads may be setting too. None may read it until the loop has ended.
inline void set_shared(bool& flag) {
  // Looking first keeps the cache line shared.
  if (const std::atomic_ref shared(flag); !shared.load(std::memory_order_relaxed)) {
    shared.store(true, std::memory_order_relaxed);
  }
}

/// `count` flags, of which those at `places` are set.
inline Flags flags_at(std::size_t count, std::span<const Index> places) {
  Flags flags(count);
  parallel_for(places.size(), [&](std::size_t i) { set_shared(flags[places[i]]); });
  return flags;
}

inline bool any_set(const Flags& flags) {
  return parallel_any(flags.size(), [&](std::size_t i) { return flags[i]; });
}

/// The places of the flags that are set, rising.
inline std::vector<Index> indices_of(const Flags& flags) {
  return indices_where(count_of(flags), [&](Index i) { return flags[i]; });
}

/// 0, 1, ..., count - 1.
inline std::vector<Index> all_indices(Index count) {
  std::vector<Index> indices(count);
  parallel_for(count, [&](Index i) { indices[i] = i; });
  return indices;
}

/// Those of `places`, which are distinct, that are not yet taken. Afterwards all are.
inline std::vector<Index> take_untaken(const std::vector<Index>& places, Flags& is_taken) {
  return collect<Index>(places.size(), [&](std::size_t i, std::vector<Index>& untaken) {
    if (!std::exchange(is_taken[places[i]], true)) {
      untaken.push_back(places[i]);
    }
  });
}

/// Flags the vertices of the flagged triangles.
inline Flags corners_of(const TriangleMesh& mesh, const Flags& triangles) {
  Flags corners(mesh.points.size());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    if (triangles[triangle]) {
      for (const Index vertex : mesh.triangles[triangle]) {
        set_shared(corners[vertex]);
      }
    }
  });
  return corners;
}

}  // namespace surfheat
