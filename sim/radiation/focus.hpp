#pragma once

#include <algorithm>
#include <vector>

#include "kernels/rays/ray_tree.hpp"
#include "mesh/measures.hpp"

namespace surfheat {

/// Where an earlier try found too few patches, as around a narrow hot spot: some cubes of a grid
/// over a RayTree's coordinates, by their numbers, rising.
using Focus = std::vector<Index>;

inline constexpr int focus_grid = 64;

/// Calls `visit(number, cube)` for each cube that the box meets.
template <class Visit>
void for_each_focus_cube(const Bounds& box, const Visit& visit) {
  // No plane of the grid lies at a round coordinate, where a sheet is likely to.
  constexpr double width = 2.1 / focus_grid;
  constexpr double start = -1.0314159;
  const auto step = [](double coordinate) {
    return std::clamp(static_cast<int>((coordinate - start) / width), 0, focus_grid - 1);
  };
  for (int z = step(box.min.z); z <= step(box.max.z); ++z) {
    for (int y = step(box.min.y); y <= step(box.max.y); ++y) {
      for (int x = step(box.min.x); x <= step(box.max.x); ++x) {
        const Vec3 low{start + x * width, start + y * width, start + z * width};
        visit((z * focus_grid + y) * focus_grid + x, Bounds{low, low + Vec3{width, width, width}});
      }
    }
  }
}

/// Around the triangles that have a flagged vertex. Empty if those have too much of the area for a
/// focus to gain anything.
Focus focus_on(const TriangleMesh& mesh, const BoolArray& is_off, const rays::RayTree& tree);

}  // namespace surfheat
