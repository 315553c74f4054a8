#include "mesh/refinement/faces.hpp"

#include <limits>

#include "core/parallel.hpp"
#include "mesh/measures.hpp"
#include "mesh/parts.hpp"

namespace surfheat {
namespace {

constexpr double epsilons = 16 * std::numeric_limits<double>::epsilon();

/// Whether the two triangles on an edge may count as one plane.
bool is_level(const Crease& crease, const Leeway& leeway) {
  // An oblique face of a float32 file is not quite plane. Redrawing it moves it by its rounding,
  // which is worth it only to be rid of long slivers.
  const bool is_long_sliver = crease.length > 2 * leeway.edge && crease.width < 0.1 * crease.length;
  return crease.is_within(is_long_sliver ? leeway.rounding : 0);
}

/// Whether they are slivers of one curved face. Exporters turn by 30 degrees at their coarsest, and
/// those facets are wide enough to stay.
bool is_gentle(const Crease& crease, const Leeway& leeway) {
  constexpr double sharp_bend = 0.43;  // 25 degrees
  return leeway.sag > 0 && crease.bend < sharp_bend && crease.width < leeway.edge &&
         crease.width < 0.2 * crease.length && crease.length > leeway.edge;
}

/// A triangle between no gentle creases takes the greatest sag of its face.
std::vector<double> sags_of(const Faces& faces, const RawVector<double>& radii, double share) {
  std::vector<double> sags(faces.face_of.size());
  std::vector<double> greatest(sags.size());
  for (std::size_t triangle = 0; triangle < sags.size(); ++triangle) {
    sags[triangle] = share * std::ranges::min(std::span(radii).subspan(3 * triangle, 3));
    double& of_face = greatest[faces.face_of[triangle]];
    of_face = std::isfinite(sags[triangle]) ? std::max(of_face, sags[triangle]) : of_face;
  }
  parallel_for(sags.size(),
               [&](std::size_t i) { sags[i] = std::min(sags[i], greatest[faces.face_of[i]]); });
  return sags;
}

}  // namespace

Crease::Crease(const Vec3& p, const Vec3& q, const Vec3& r, const Vec3& s) : length(norm(q - p)) {
  const Vec3 first = area_vector({p, q, r});
  const Vec3 second = area_vector({q, p, s});
  width = 2 * std::min(norm(first), norm(second)) / length;
  bend = norm(normalized(first) - normalized(second));
  least_depth = epsilons * (norm(p) + length);
}

Faces find_faces(TriangleMesh mesh, EdgeRings rings, BoolArray is_border, const Leeway& leeway) {
  // Of curvature, across each gentle crease.
  RawVector<double> radii = filled(rings.side_count(), HUGE_VAL);
  parallel_for(rings.side_count(), [&](Index side) {
    const Index twin = rings.twin(side);
    if (twin == no_index) {
      is_border[side] = true;
    } else if (twin > side && !is_border[side]) {
      const auto [p, q] = side_ends(mesh.triangles, side);
      const Crease crease(mesh.points[p], mesh.points[q], mesh.corners(side / 3)[side % 3],
                          mesh.corners(twin / 3)[twin % 3]);
      const bool is_plane = is_level(crease, leeway);
      if (side_ends(mesh.triangles, twin) != Edge{q, p} ||
          !(is_plane || is_gentle(crease, leeway))) {
        is_border[side] = is_border[twin] = true;
      } else if (!is_plane) {
        radii[side] = radii[twin] = crease.width / crease.bend;
      }
    }
  });

  Faces faces{std::move(mesh), std::move(rings), std::move(is_border), leeway.rounding};
  DisjointSets sets(faces.mesh.triangle_count());
  for (Index side = 0; side < faces.rings.side_count(); ++side) {
    if (!faces.is_border[side]) {
      sets.merge(side / 3, faces.rings.next(side) / 3);
    }
  }
  for (Index triangle = 0; triangle < faces.mesh.triangle_count(); ++triangle) {
    faces.face_of.push_back(sets.find(triangle));
  }
  if (std::ranges::any_of(radii, [](double radius) { return std::isfinite(radius); })) {
    faces.sags = sags_of(faces, radii, leeway.sag);
  }
  return faces;
}

MeshPoint nearest_in_triangle(const TriangleMesh& mesh, Index triangle, const Vec3& point) {
  const auto corners = mesh.corners(triangle);
  const Vec3 area = area_vector(corners);
  const Vec3 normal = normalized(area);
  MeshPoint inside{triangle, {}, std::abs(dot(point - corners[0], normal))};
  MeshPoint on_side{triangle, {}, HUGE_VAL};
  for (int k = 0; k < 3; ++k) {
    const Vec3 along = corners[(k + 2) % 3] - corners[(k + 1) % 3];
    const Vec3 offset = point - corners[(k + 1) % 3];
    inside.weights[k] = dot(cross(along, offset), area) / (2 * squared_norm(area));
    const double share = std::clamp(dot(offset, along) / squared_norm(along), 0.0, 1.0);
    const double distance = norm(cross(offset - share * along, normal));
    if (distance < on_side.distance) {
      on_side = {triangle, {}, distance};
      on_side.weights[(k + 1) % 3] = 1 - share;
      on_side.weights[(k + 2) % 3] = share;
    }
  }
  if (std::ranges::min(inside.weights) > 0 &&
      on_side.distance > epsilons * (norm(point) + norm(corners[0]))) {
    return inside;
  }
  on_side.distance = std::sqrt(std::pow(on_side.distance, 2) + std::pow(inside.distance, 2));
  return on_side;
}

}  // namespace surfheat
