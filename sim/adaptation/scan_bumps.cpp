#include "sim/adaptation/scan_bumps.hpp"

#include <algorithm>
#include <numbers>

#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"

namespace surfheat {

// The field bends at each vertex whose angles do not add up to a full turn. In a drawing those are
// few, and are meant. In a scan there are thousands, however many flat ones refinement has put
// between them, and a neck between two lobes is a voxel wide.
std::vector<double> scan_bumps(const std::vector<Triangle>& triangles, const EdgeRings& rings,
                               const RawVector<double>& angles, const std::vector<double>& areas) {
  std::vector<double> defects(areas.size(), 2 * std::numbers::pi);
  BoolArray is_in_a_sliver(areas.size());
  for (Index side = 0; side < rings.side_count(); ++side) {
    constexpr double sliver = 14 * std::numbers::pi / 180;
    const Index corner = triangles[side / 3][side % 3];
    defects[corner] -= angles[side];
    is_in_a_sliver[corner] = is_in_a_sliver[corner] || angles[side] < sliver;
    if (rings.twin(side) == no_index) {
      const auto [from, to] = side_ends(triangles, side);
      defects[from] = defects[to] = std::nan("");
    }
  }
  const auto is_bump = [&](Index vertex) {
    return std::abs(defects[vertex]) > 1e-4 && !is_in_a_sliver[vertex] && areas[vertex] > 0 &&
           areas[vertex] < 4e-4;
  };
  constexpr std::size_t surely_a_scan = 2500;
  if (indices_where(count_of(defects), is_bump).size() <=
      std::min(defects.size() / 3, surely_a_scan)) {
    return {};
  }
  std::vector<double> bumps(defects.size());
  for (const Triangle& corners : triangles) {
    double greatest = 0;
    for (const Index vertex : corners) {
      greatest = std::fmax(greatest, std::abs(defects[vertex]) / std::numbers::pi);
    }
    for (const Index vertex : corners) {
      bumps[vertex] = std::max(bumps[vertex], greatest);
    }
  }
  return bumps;
}

std::vector<double> scan_bumps(const TriangleMesh& mesh) {
  const EdgeRings rings(mesh.vertex_count(), mesh.triangles);
  const RawVector<double> angles = tabulate(rings.side_count(), [&](Index side) {
    const auto corners = mesh.corners(side / 3);
    const Vec3 next = corners[(side + 1) % 3] - corners[side % 3];
    const Vec3 last = corners[(side + 2) % 3] - corners[side % 3];
    return std::atan2(norm(cross(next, last)), dot(next, last));
  });
  std::vector<double> areas(mesh.points.size());
  const double total = surface_area(mesh);
  for (Index i = 0; i < mesh.triangle_count(); ++i) {
    const double share = triangle_area(mesh.corners(i)) / (3 * total);
    for (const Index vertex : mesh.triangles[i]) {
      areas[vertex] += share;
    }
  }
  return scan_bumps(mesh.triangles, rings, angles, areas);
}

}  // namespace surfheat
