#pragma once

#include <atomic>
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

inline bool any_set(const Flags& flags) {
  return parallel_any(flags.size(), [&](std::size_t i) { return flags[i]; });
}

/// The places of the flags that are set, rising.
inline std::vector<Index> indices_of(const Flags& flags) {
  return indices_where(count_of(flags), [&](Index i) { return flags[i]; });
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
