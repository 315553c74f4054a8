#pragma once

#include <vector>

#include "kernels/parallel.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {

/// `test(i)` for each i in [0, count), in parallel.
template <class Test>
Flags flags_where(Index count, const Test& test) {
  Flags flags(count);
  parallel_for(count, [&](Index i) { flags[i] = test(i); });
  return flags;
}

inline bool any_set(const Flags& flags) {
  return std::find(std::begin(flags), std::end(flags), true) != std::end(flags);
}

/// The places of the flags that are set, rising.
inline std::vector<Index> indices_of(const Flags& flags) {
  std::vector<Index> indices;
  indices.reserve(std::count(std::begin(flags), std::end(flags), true));
  for (Index i = 0; i < count_of(flags); ++i) {
    if (flags[i]) {
      indices.push_back(i);
    }
  }
  return indices;
}

/// Flags the vertices of the flagged triangles.
inline Flags corners_of(const TriangleMesh& mesh, const Flags& triangles) {
  Flags corners(mesh.points.size());
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    if (triangles[triangle]) {
      for (const Index vertex : mesh.triangles[triangle]) {
        corners[vertex] = true;
      }
    }
  }
  return corners;
}

}  // namespace surfheat
