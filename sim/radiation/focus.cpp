#include "sim/radiation/focus.hpp"

namespace surfheat {

Focus focus_on(const TriangleMesh& mesh, const BoolArray& is_off, const rays::RayTree& tree) {
  BoolArray is_chosen(std::size_t{focus_grid} * focus_grid * focus_grid);
  const double area = parallel_sum(mesh.triangle_count(), [&](Index triangle) {
    if (std::ranges::none_of(mesh.triangles[triangle],
                             [&](Index vertex) { return is_off[vertex]; })) {
      return 0.0;
    }
    const auto [low, high] = bounds_of(mesh.corners(triangle));
    // An error changes its sign within a spot, which must leave no hole in the focus.
    const Vec3 margin = 2.0 / focus_grid * Vec3{1, 1, 1};
    for_each_focus_cube({tree.own_point(low) - margin, tree.own_point(high) + margin},
                        [&](Index cube, const Bounds& /*box*/) { set_shared(is_chosen[cube]); });
    return triangle_area(mesh.corners(triangle));
  });
  return area < 0.2 * surface_area(mesh) ? indices_of(is_chosen) : Focus();
}

}  // namespace surfheat
