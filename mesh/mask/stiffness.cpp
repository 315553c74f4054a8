#include "mesh/mask/stiffness.hpp"

#include "kernels/bulk/loops.hpp"

namespace surfheat {

Mirrored<float> intolerable_stiffness(Here /*on*/, const Staircase& staircase,
                                      const Mirrored<Vec3>& points) {
  const StaircaseView view = staircase.on(here);
  const Index count = staircase.size();
  const Vec3* const point = points.on(here);
  const Mirrored<Vec3> in_space = bulk::tabulate<Vec3>(
      count, SURFHEAT_LAMBDA(Index vertex) { return view.grid.position(point[vertex]); });
  const Vec3* const placed = in_space.on(here);
  Mirrored<float> all = bulk::tabulate<float>(
      count,
      SURFHEAT_LAMBDA(Index i) { return static_cast<float>(stiffness_of(view, placed, i)); });
  const float* const stiffness = all.on(here);
  // Counting tells whether the median is high enough, and is quicker than finding it.
  const float most = bulk::reduce<bulk::Greatest<float>>(count, bulk::Lookup<float>{stiffness});
  const Index too_low = bulk::count_where(
      count, SURFHEAT_LAMBDA(Index i) { return tolerated_stiffness * stiffness[i] < most; });
  if (too_low <= (count - 1) / 2) {
    return {};
  }
  return all;
}

}  // namespace surfheat
