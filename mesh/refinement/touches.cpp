#include "mesh/refinement/touches.hpp"

#include <optional>

#include "mesh/bool_array.hpp"
#include "mesh/box_tree.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

double least_height(const std::array<Vec3, 3>& corners) {
  return 2 * triangle_area(corners) / longest_side(corners);
}

/// The shares of the way from `a` to `b` that lie within `reach` of the triangle's plane, and no
/// farther outside any of its sides. It may end before it starts.
std::array<double, 2> stretch_on(const std::array<Vec3, 3>& corners, const Vec3& a, const Vec3& b,
                                 double reach) {
  std::array<double, 2> stretch{0, 1};
  const auto keep_behind = [&](const Vec3& origin, const Vec3& outward) {
    const double first = dot(a - origin, outward) - reach;
    const double last = dot(b - origin, outward) - reach;
    if (first > 0) {
      stretch[0] = std::max(stretch[0], last > 0 ? 2 : first / (first - last));
    } else if (last > 0) {
      stretch[1] = std::min(stretch[1], first / (first - last));
    }
  };
  const Vec3 normal = normalized(area_vector(corners));
  keep_behind(corners[0], normal);
  keep_behind(corners[0], -normal);
  for (int k = 0; k < 3; ++k) {
    keep_behind(corners[k], normalized(cross(corners[(k + 1) % 3] - corners[k], normal)));
  }
  return stretch;
}

/// Where the edge leaves the triangle near `share`: at a corner that lies on it, or else where it
/// crosses a side. The tolerance carries `share` a little past that.
double exit_near(const std::array<Vec3, 3>& corners, const Vec3& a, const Vec3& b, bool is_start,
                 double tolerance) {
  const double outer = stretch_on(corners, a, b, tolerance)[is_start ? 0 : 1];
  const double wider = stretch_on(corners, a, b, 2 * tolerance)[is_start ? 0 : 1];
  const double exact = wider == 0 || wider == 1 ? wider : 2 * outer - wider;
  double best = exact;
  double least = 2 * std::abs(outer - wider) + 2 * tolerance / norm(b - a);
  for (const Vec3& corner : corners) {
    const double share = dot(corner - a, b - a) / squared_norm(b - a);
    if (norm(a + share * (b - a) - corner) <= tolerance && std::abs(share - exact) < least) {
      least = std::abs(share - exact);
      best = std::clamp(share, 0.0, 1.0);
    }
  }
  return best;
}

std::optional<Touch> touch_of(const TriangleMesh& mesh, const Side& open, Index triangle,
                              double tolerance) {
  const auto corners = mesh.corners(triangle);
  const Vec3& a = mesh.points[open.edge[0]];
  const Vec3& b = mesh.points[open.edge[1]];
  const auto has_corner_at = [&](const Vec3& point) {
    return std::ranges::any_of(corners,
                               [&](const Vec3& c) { return norm(c - point) <= tolerance; });
  };
  const double reach = std::min(
      {tolerance, least_height(corners) / 16, least_height(mesh.corners(open.triangle)) / 16});
  if (!(reach > 0) || (has_corner_at(a) && has_corner_at(b))) {
    return std::nullopt;
  }
  // An edge that only meets the triangle at an angle has a stretch that grows with the reach.
  const auto [from, to] = stretch_on(corners, a, b, reach);
  const auto [wider_from, wider_to] = stretch_on(corners, a, b, 2 * reach);
  if ((to - from) * norm(b - a) <= 4 * reach || wider_to - wider_from > 1.3 * (to - from)) {
    return std::nullopt;
  }
  return Touch{open, triangle, exit_near(corners, a, b, true, reach),
               exit_near(corners, a, b, false, reach), reach};
}

}  // namespace

std::vector<Side> open_sides(const TriangleMesh& mesh) {
  // Around a vertex whose edges all have two triangles, each neighbour comes twice, and cancels.
  std::vector<std::uint32_t> parity(mesh.points.size());
  const auto key = [](Index vertex) {
    const std::uint64_t mixed = (vertex + std::uint64_t{1}) * 0x9e3779b97f4a7c15U;
    return static_cast<std::uint32_t>((mixed ^ mixed >> 29U) * 0xbf58476d1ce4e5b9U >> 32U);
  };
  for (const auto& [a, b, c] : mesh.triangles) {
    const std::array keys{key(a), key(b), key(c)};
    parity[a] ^= keys[1] ^ keys[2];
    parity[b] ^= keys[2] ^ keys[0];
    parity[c] ^= keys[0] ^ keys[1];
  }
  const std::vector<Side> sides = sides_between(
      mesh, bools_where(mesh.vertex_count(), [&](Index vertex) { return parity[vertex] != 0; }));
  return collect<Side>(sides.size(), [&](std::size_t i, std::vector<Side>& open) {
    if ((i == 0 || sides[i - 1].edge != sides[i].edge) &&
        (i + 1 == sides.size() || sides[i + 1].edge != sides[i].edge)) {
      open.push_back(sides[i]);
    }
  });
}

std::vector<Touch> find_touches(const TriangleMesh& mesh, const std::vector<Side>& open,
                                double tolerance) {
  const Vec3 margin{tolerance, tolerance, tolerance};
  const BoxTree tree(count_of(open), [&](Index i) {
    Bounds box;
    for (const Index vertex : open[i].edge) {
      box.include({mesh.points[vertex] - margin, mesh.points[vertex] + margin});
    }
    return box;
  });
  const RawVector<Bounds> runs = bounds_of_runs(mesh);
  const BoolArray is_near = bools_where(count_of(runs), [&](Index run) {
    const auto meets = [&](const Bounds& box) { return box.meets(runs[run]); };
    return tree.any_of(meets, [](Index /*item*/) { return true; });
  });
  return collect<Touch>(mesh.triangle_count(), [&](Index triangle, std::vector<Touch>& touches) {
    if (!is_near[triangle / run_of_triangles]) {
      return;
    }
    const auto corners = mesh.corners(triangle);
    tree.any_of(TriangleCull(corners), [&](Index i) {
      if (const auto touch = touch_of(mesh, open[i], triangle, tolerance)) {
        touches.push_back(*touch);
      }
      return false;
    });
  });
}

}  // namespace surfheat
