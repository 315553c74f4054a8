#include "sim/solid/touching.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/solid/solid_domain.hpp"

namespace surfheat {
namespace {

/// Curved faces' triangles do not tile each other exactly, so nearly all counts as all.
void settle_shares(Index triangles, Touching& touching) {
  std::ranges::stable_sort(touching.touches, {}, &FaceOverlap::triangle);
  std::vector<double> covered(touching.touches.empty() ? 0 : triangles);
  for (const FaceOverlap& touch : touching.touches) {
    covered[touch.triangle] += touch.share;
  }
  constexpr double nearly_all = 0.97;
  for (FaceOverlap& touch : touching.touches) {
    touch.share /= covered[touch.triangle] > nearly_all ? covered[touch.triangle] : 1;
  }
  touching.exposed = std::move(covered);
  for (double& share : touching.exposed) {
    share = share > nearly_all ? 0 : 1 - share;
  }
}

/// For each triangle: 2 if the region holds the solid just behind it, 1 if only the triangle, and
/// else 0. Two regions that meet in a plane may both have the triangles there.
RawVector<int> membership(const SolidDomain& solid, const std::string& name, double rounding) {
  const TriangleMesh& mesh = solid.domain().mesh();
  const VolumeShape* const shape = solid.shape(name);
  const BoolArray is_face =
      bools_at(mesh.triangles.size(), solid.domain().find_region(name)->triangles);
  return tabulate(mesh.triangle_count(), [&](Index triangle) {
    const auto corners = mesh.corners(triangle);
    const Vec3 behind =
        triangle_centroid(corners) - 4 * rounding * normalized(area_vector(corners));
    const bool is_behind =
        shape != nullptr && shape->holds(behind, solid.body_of_triangle()[triangle]);
    return is_behind ? 2 : (is_face[triangle] ? 1 : 0);
  });
}

class ContactFinder {
 public:
  ContactFinder(const SolidDomain& solid, const Contact& contact, double rounding)
      : bodies_(solid.body_of_triangle()),
        sides_{membership(solid, contact.between[0], rounding),
               membership(solid, contact.between[1], rounding)} {}

  bool is_in_either(Index triangle) const { return sides_[0][triangle] + sides_[1][triangle] > 0; }

  /// 1 if the first triangle is in the first region and the other in the second, -1 for the
  /// reverse, and else 0.
  double sign(Index triangle, Index other) const {
    const int forward = sides_[0][triangle] * sides_[1][other];
    const int backward = sides_[1][triangle] * sides_[0][other];
    if (forward != backward) {
      return forward > backward ? 1 : -1;
    }
    return forward == 0 || bodies_[triangle] == bodies_[other]
               ? 0
               : (bodies_[triangle] < bodies_[other] ? 1 : -1);
  }

 private:
  const std::vector<Index>& bodies_;
  std::array<RawVector<int>, 2> sides_;
};

/// Faces that look at each other across a gap, and not away from each other across a wall.
void add_across_gap(const TriangleMesh& mesh, const SurfaceSearch& search,
                    const ContactFinder& finder, double gap, Touching& touching) {
  const auto is_free = [&](Index triangle) {
    return finder.is_in_either(triangle) &&
           (touching.exposed.empty() || touching.exposed[triangle] > 0.5);
  };
  const auto allowed = [&](Index triangle, Index other) {
    const Vec3 offset =
        triangle_centroid(mesh.corners(other)) - triangle_centroid(mesh.corners(triangle));
    const Vec3 ahead = normalized(area_vector(mesh.corners(triangle))) -
                       normalized(area_vector(mesh.corners(other)));
    return is_free(other) && finder.sign(triangle, other) != 0 && dot(offset, ahead) > 0 ? gap : -1;
  };
  for (const FaceOverlap& overlap :
       find_overlaps(mesh, search, indices_where(mesh.triangle_count(), is_free), gap, allowed)) {
    touching.touches.push_back({overlap});
  }
}

}  // namespace

Touching find_touching(const SolidDomain& solid, const SurfaceSearch& search, double rounding) {
  const TriangleMesh& mesh = solid.domain().mesh();
  const std::vector<Index>& bodies = solid.body_of_triangle();
  Touching touching;
  if (std::ranges::max(bodies) == 0) {
    return touching;
  }
  const TouchingDistances distances(mesh, bodies, search, rounding);
  const auto allowed = [&](Index triangle, Index other) {
    return bodies[triangle] == bodies[other] ? -1
                                             : distances.between(bodies[triangle], bodies[other]);
  };
  for (const FaceOverlap& overlap : find_overlaps(mesh, search, all_indices(mesh.triangle_count()),
                                                  distances.greatest(), allowed)) {
    touching.touches.push_back({overlap});
  }
  settle_shares(mesh.triangle_count(), touching);
  return touching;
}

void add_contacts(const SolidDomain& solid, const Problem& problem, const SurfaceSearch& search,
                  double rounding, Touching& touching) {
  const TriangleMesh& mesh = solid.domain().mesh();
  for (const Contact& contact : problem.contacts) {
    const Index index = count_of(touching.contact_areas);
    const ContactFinder finder(solid, contact, rounding);
    if (contact.gap > 0.0) {
      add_across_gap(mesh, search, finder, *contact.gap + rounding, touching);
      settle_shares(mesh.triangle_count(), touching);
    }
    double& area = touching.contact_areas.emplace_back();
    for (Touching::Touch& touch : touching.touches) {
      if (const double sign = finder.sign(touch.triangle, touch.other);
          sign != 0 && touch.contact == no_index) {
        touch.contact = index;
        touch.sign = sign;
        area += touch.share * triangle_area(mesh.corners(touch.triangle)) / 2;
      }
    }
    if (!(area > 0)) {
      throw SettingError(
          fmt::format("contacts.{}{}", index, contact.gap ? ".gap" : ""),
          fmt::format(
              R"("{}" and "{}" do not face each other{}. In a solid, a contact lies between )"
              "two surfaces, so each part needs a closed one of its own",
              contact.between[0], contact.between[1],
              contact.gap ? fmt::format(" within a gap of {:g}", *contact.gap)
                          : "; if they lie apart, set `gap`"));
    }
  }
}

}  // namespace surfheat
