#include "mesh/solid/overlaps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/parallel_scan.hpp"
#include "mesh/solid/convex_polygon.hpp"

namespace surfheat {
namespace {

/// Of the first triangle's area: what lies straight across from the second, and within `gap`.
double share_facing(const std::array<Vec3, 3>& corners, const std::array<Vec3, 3>& other,
                    double gap) {
  constexpr double least_cosine = 0.85;
  const Vec3 normal = normalized(area_vector(other));
  if (dot(normalized(area_vector(corners)), normal) > -least_cosine) {
    return 0;
  }
  ConvexPolygon polygon = part_across_from(corners, other);
  for (const double sign : {1, -1}) {
    polygon = polygon.above(
        [&](const auto& at) { return gap + sign * dot(at.point - other[0], normal); });
  }
  return polygon.share();
}

struct BodyMeasures {
  Bounds bounds;
  double area = 0;
  double volume = 0;
};

std::vector<BodyMeasures> measure_bodies(const TriangleMesh& mesh,
                                         std::span<const Index> body_of_triangle) {
  std::vector<BodyMeasures> bodies(std::ranges::max(body_of_triangle) + 1);
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    BodyMeasures& body = bodies[body_of_triangle[triangle]];
    const auto corners = mesh.corners(triangle);
    body.bounds.include(bounds_of(corners));
    body.area += triangle_area(corners);
    body.volume += dot(corners[0] - mesh.points.front(), area_vector(corners)) / 3;
  }
  return bodies;
}

}  // namespace

ConvexPolygon part_across_from(const std::array<Vec3, 3>& corners,
                               const std::array<Vec3, 3>& other) {
  const Vec3 normal = normalized(area_vector(other));
  ConvexPolygon polygon(corners);
  for (int k = 0; k < 3; ++k) {
    const Vec3 inward = cross(normal, other[(k + 1) % 3] - other[k]);
    polygon = polygon.above([&](const auto& at) { return dot(at.point - other[k], inward); });
  }
  return polygon;
}

std::vector<FaceOverlap> find_overlaps(const TriangleMesh& mesh, const SurfaceSearch& search,
                                       const std::vector<Index>& triangles, double reach,
                                       const std::function<double(Index, Index)>& gap) {
  return collect<FaceOverlap>(triangles.size(), [&](std::size_t i, std::vector<FaceOverlap>& all) {
    const auto corners = mesh.corners(triangles[i]);
    search.for_each_near(widened(bounds_of(corners), reach), [&](Index other) {
      const double allowed = gap(triangles[i], other);
      const double share = allowed < 0 ? 0 : share_facing(corners, mesh.corners(other), allowed);
      if (share > 1e-6) {
        all.push_back({triangles[i], other, share});
      }
    });
  });
}

TouchingDistances::TouchingDistances(const TriangleMesh& mesh,
                                     std::span<const Index> body_of_triangle,
                                     const SurfaceSearch& search, double rounding)
    : rounding_(rounding), greatest_(rounding) {
  const std::vector<BodyMeasures> bodies = measure_bodies(mesh, body_of_triangle);
  struct Intrusion {
    Vec3 point;
    Index body;
    Index host;
    double depth;
  };
  const auto look_from = [&](Index triangle, std::vector<Intrusion>& found) {
    const Index body = body_of_triangle[triangle];
    const auto corners = mesh.corners(triangle);
    // A little inside, or bodies with faces in one plane could overlap unseen.
    const Vec3 point = triangle_centroid(corners) - 2 * rounding * normalized(area_vector(corners));
    for (const Index host : search.bodies_at(point, body_of_triangle)) {
      if (host != body) {
        const auto is_hosts = [&](Index other) { return body_of_triangle[other] == host; };
        const double reach = 0.2 * bodies[host].volume / bodies[host].area;
        found.push_back({point, body, host, search.nearest(point, reach, is_hosts).distance});
      }
    }
  };
  for (const auto& [point, body, host, depth] :
       collect<Intrusion>(bodies.size() > 1 ? mesh.triangle_count() : 0, look_from)) {
    if (depth > rounding && depth > 0.2 * std::min(bodies[body].volume / bodies[body].area,
                                                   bodies[host].volume / bodies[host].area)) {
      throw BadInput(fmt::format(
          "bodies {} and {} overlap near {}, so what is there would count twice. Unite them in "
          "CAD, or subtract one from the other",
          std::min(body, host) + 1, std::max(body, host) + 1, point_text(point)));
    }
    double& known = depths_[std::minmax(body, host)];
    known = std::max(known, depth);
    greatest_ = std::max(greatest_, between(body, host));
  }
}

double TouchingDistances::between(Index body, Index other) const {
  const auto found = depths_.find(std::minmax(body, other));
  return rounding_ + (found == depths_.end() ? 0 : 4 * found->second);
}

}  // namespace surfheat
