#include "mesh/solid/facets.hpp"

#include <algorithm>

#include "core/parallel_scan.hpp"
#include "mesh/solid/convex_polygon.hpp"

namespace surfheat {
namespace {

using PolygonCorner = ConvexPolygon::Corner;

std::pair<double, double> extent_of(const ConvexPolygon& polygon, int axis) {
  const auto [low, high] = std::ranges::minmax(
      polygon.corners(), {}, [&](const PolygonCorner& each) { return each.point[axis]; });
  return {low.point[axis], high.point[axis]};
}

/// `sign` is 1 for the part above the plane, and -1 for that below it.
ConvexPolygon beyond_plane(const ConvexPolygon& polygon, int axis, double plane, double sign) {
  return polygon.above([&](const PolygonCorner& each) { return sign * (each.point[axis] - plane); },
                       [&](PolygonCorner& each) { each.point[axis] = plane; });
}

/// Calls `visit(leaf, polygon)` for each leaf that a triangle meets.
template <class Visit>
class TriangleSlicer {
 public:
  TriangleSlicer(const CellTree& tree, const Visit& visit) : tree_(tree), visit_(visit) {}

  void into_voxels(ConvexPolygon polygon, CellKey key = {}, int axis = 0) const {
    if (axis == 3) {
      into_leaves(polygon, *tree_.find(key));
      return;
    }
    const auto [low, high] = extent_of(polygon, axis);
    for (key.at[axis] = static_cast<int>(low); !polygon.empty(); ++key.at[axis]) {
      const double plane = key.at[axis] + 1;
      if (high <= plane) {
        into_voxels(polygon, key, axis + 1);
        return;
      }
      if (const ConvexPolygon below = beyond_plane(polygon, axis, plane, -1); !below.empty()) {
        into_voxels(below, key, axis + 1);
      }
      polygon = beyond_plane(polygon, axis, plane, 1);
    }
  }

 private:
  void into_leaves(const ConvexPolygon& polygon, const CellTree::Node& node, int axis = 0,
                   int octant = 0) const {
    if (polygon.empty()) {
      return;
    }
    if (!tree_.is_split(node)) {
      visit_(node, polygon);
    } else if (axis == 3) {
      into_leaves(polygon, tree_.child(node, octant));
    } else {
      const double plane = node.key.centre()[axis];
      const auto [low, high] = extent_of(polygon, axis);
      if (low < plane && high > plane) {
        into_leaves(beyond_plane(polygon, axis, plane, -1), node, axis + 1, octant);
        into_leaves(beyond_plane(polygon, axis, plane, 1), node, axis + 1, octant | 1 << axis);
      } else {
        into_leaves(polygon, node, axis + 1, high > plane ? octant | 1 << axis : octant);
      }
    }
  }

  const CellTree& tree_;
  const Visit& visit_;
};

Vec3 squares_of(const Vec3& point) {
  return {point.x * point.x, point.y * point.y, point.z * point.z};
}

/// The open part of the side x = 1 has the facet's edges there, run backward, and stretches of the
/// line y = 1 that they start and end.
double top_term(const Vec3& from, const Vec3& to) {
  if (from.x != 1 || to.x != 1) {
    return 0;
  }
  return (from.y + to.y) / 2 * (from.z - to.z) + (to.y == 1 ? to.z : 0) -
         (from.y == 1 ? from.z : 0);
}

Vec3 shares_of_corners(const ConvexPolygon& polygon) {
  Vec3 shares;
  for (int k = 0; k < 3; ++k) {
    const auto nearer_than = [k](int step) {
      return [=](const PolygonCorner& at) { return at.weights[k] - at.weights[(k + step) % 3]; };
    };
    shares[k] = polygon.above(nearer_than(1)).above(nearer_than(2)).share();
  }
  const double sum = shares.x + shares.y + shares.z;
  return sum > 0 ? shares / sum : polygon.corners().front().weights;
}

Facet measure_facet(Facet facet, const ConvexPolygon& polygon) {
  const std::span<const PolygonCorner> corners = polygon.corners();
  const CellKey& key = facet.leaf.key;
  const auto local = [&](std::size_t i) {
    return (corners[i % corners.size()].point - key.place({})) / key.size();
  };
  const Vec3 first = local(0);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec3 from = local(i);
    const Vec3 to = local(i + 1);
    const double area = dot(facet.normal, cross(from - first, to - first)) / 2;
    const Vec3 sum = first + from + to;
    facet.area += area;
    facet.centroid += area / 3 * sum;
    facet.squares +=
        area / 12 * (squares_of(first) + squares_of(from) + squares_of(to) + squares_of(sum));
    facet.top += top_term(from, to);
    facet.bounds.include(from);
    for (int k = 0; k < 3; ++k) {
      if (corners[i].weights[k] == 0 && corners[(i + 1) % corners.size()].weights[k] == 0) {
        facet.sides |= 1 << k;
      }
    }
  }
  facet.area = std::max(facet.area, 0.0);
  facet.centroid = facet.area > 0 ? facet.centroid / facet.area : first;
  facet.squares = facet.area > 0 ? facet.squares / facet.area : squares_of(first);
  facet.corner_shares = shares_of_corners(polygon);
  return facet;
}

}  // namespace

TriangleMesh placed_in(const CellTree& tree, const TriangleMesh& mesh) {
  TriangleMesh placed = mesh;
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    const Vec3 place = tree.place_of(mesh.points[vertex]);
    for (int axis = 0; axis < 3; ++axis) {
      placed.points[vertex][axis] = (std::floor(place[axis] * 0x1p36) + 0.5) * 0x1p-36;
    }
  });
  return placed;
}

std::vector<Facet> find_facets(const CellTree& tree, const TriangleMesh& placed) {
  return collect<Facet>(placed.triangle_count(), [&](Index triangle, std::vector<Facet>& facets) {
    const auto corners = placed.corners(triangle);
    const Vec3 normal = normalized(area_vector(corners));
    const auto add = [&](const CellTree::Node& leaf, const ConvexPolygon& polygon) {
      facets.push_back(measure_facet({leaf, triangle, no_index, normal}, polygon));
    };
    TriangleSlicer(tree, add).into_voxels(ConvexPolygon(corners));
  });
}

RawVector<int> deepest_levels(const CellTree& tree, const TriangleMesh& placed) {
  return tabulate(placed.triangle_count(), [&](Index triangle) {
    int deepest = 0;
    const auto note = [&](const CellTree::Node& leaf, const ConvexPolygon& /*polygon*/) {
      deepest = std::max(deepest, leaf.key.level);
    };
    TriangleSlicer(tree, note).into_voxels(ConvexPolygon(placed.corners(triangle)));
    return deepest;
  });
}

}  // namespace surfheat
