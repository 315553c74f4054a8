#include "sim/assembly/contacts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.hpp"
#include "kernels/device.hpp"
#include "kernels/loaded_octree.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/repair/rounding.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/sides.hpp"
#include "sim/regions/features.hpp"

namespace surfheat {
namespace {

/// A region as triangles. An edge is one with its second end twice.
struct ContactSide {
  ContactSide(const Domain& domain, const Region& region) : is_of_edges(!region.has_area()) {
    mesh.points = domain.mesh().points;
    const auto add = [&](const Triangle& corners, Index triangle, const Bytecode& condition) {
      mesh.triangles.push_back(corners);
      sources.push_back(triangle);
      conditions.push_back(condition.empty() ? std::nullopt : std::optional(Quadrature(condition)));
    };
    for (const Index triangle : indices_of(region.whole_triangles(domain.mesh()))) {
      add(domain.mesh().triangles[triangle], triangle, {});
    }
    for (const RegionPart& part : region.parts) {
      add(domain.mesh().triangles[part.triangle], part.triangle, part.condition);
    }
    for (const RegionEdge& edge :
         std::span(region.edges).first(is_of_edges ? region.edges.size() : 0)) {
      add({edge.vertices[0], edge.vertices[1], edge.vertices[1]}, edge.triangle, edge.condition);
    }
  }

  Vec3 point(Index element, const Vec3& weights) const {
    const auto [a, b, c] = mesh.corners(element);
    return a + weights.y * (b - a) + weights.z * (c - a);
  }

  bool holds(const Domain& domain, Index element, const Vec3& weights) const {
    const std::optional<Quadrature>& condition = conditions[element];
    return !condition ||
           bytecode::is_true((*condition)(
               {point(element, weights), condition->uses(normal_variables)
                                             ? domain.normals().of_triangle(sources[element])
                                             : Vec3{}}));
  }

  bool is_of_edges;
  TriangleMesh mesh;
  std::vector<Index> sources;
  std::vector<std::optional<Quadrature>> conditions;
};

/// A point of the side that is sampled, the point across from it, and the area or length around.
struct Pairing {
  Index element;
  Vec3 weights;
  SurfacePoint partner;
  double measure;
};

/// Finds where one side faces the other, by halving its elements down to the other's size, and
/// further along the rim of the overlap.
class OverlapFinder {
 public:
  OverlapFinder(const Domain& domain, const ContactSide& near, const ContactSide& far, double gap)
      : domain_(domain),
        near_(near),
        far_(far),
        gap_(gap),
        rounding_(rounding_distance(domain.mesh())),
        tree_(open_cpu()->load(build_octree(far.mesh))) {}

  std::vector<Pairing> run() const {
    std::vector<std::vector<Pairing>> found(near_.sources.size());
    const auto search_element = [&](Index i) {
      const auto corners = near_.mesh.corners(i);
      const double measure =
          near_.is_of_edges ? norm(corners[1] - corners[0]) : triangle_area(corners);
      search({i,
              {Vec3{1, 0, 0}, Vec3{0, 1, 0}, near_.is_of_edges ? Vec3{0, 1, 0} : Vec3{0, 0, 1}},
              measure},
             found[i]);
    };
    parallel_for(count_of(found), search_element, 4);
    std::vector<Pairing> all;
    for (const std::vector<Pairing>& some : found) {
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }

  /// From the nearest vertex.
  double distance() const {
    const std::vector<Index> used = indices_of(used_vertices(near_.mesh));
    std::vector<Vec3> points(used.size());
    std::ranges::transform(used, points.begin(), [&](Index i) { return near_.mesh.points[i]; });
    return std::ranges::min(tree_->nearest_points(points), {}, &SurfacePoint::distance).distance;
  }

 private:
  struct Piece {
    Index element;
    std::array<Vec3, 3> corners;
    double measure;
  };

  SurfacePoint nearest(Index element, const Vec3& weights) const {
    return tree_->nearest_points({near_.point(element, weights)})[0];
  }

  /// Two faces are in contact only straight across, or the overlap would grow by the gap.
  bool faces(Index element, const Vec3& weights, const SurfacePoint& partner) const {
    if (partner.distance > gap_ + rounding_ || !near_.holds(domain_, element, weights) ||
        !far_.holds(domain_, partner.triangle, partner.weights)) {
      return false;
    }
    if (near_.is_of_edges) {
      return true;
    }
    const Vec3 own = normalized(area_vector(near_.mesh.corners(element)));
    const Vec3 other = normalized(area_vector(far_.mesh.corners(partner.triangle)));
    const Vec3 offset =
        near_.point(element, weights) - far_.point(partner.triangle, partner.weights);
    // Over a crease of a curved face, the nearest point is not quite straight across.
    const double slant = norm(cross(own, other));
    return slant < 0.7 && norm(cross(offset, other)) <= 2 * slant * partner.distance + rounding_;
  }

  /// Gauss's points, of degree 3 on an edge and 2 on a triangle.
  std::vector<Vec3> gauss_points(const Piece& piece) const {
    const auto& [a, b, c] = piece.corners;
    if (near_.is_of_edges) {
      constexpr double share = 0.21132486540518713;
      return {a + share * (b - a), b + share * (a - b)};
    }
    const Vec3 sixth = (a + b + c) / 6;
    return {sixth + 0.5 * a, sixth + 0.5 * b, sixth + 0.5 * c};
  }

  void search(const Piece& piece, std::vector<Pairing>& found) const {
    const auto& [element, corners, measure] = piece;
    const std::array lengths =
        side_lengths({near_.point(element, corners[0]), near_.point(element, corners[1]),
                      near_.point(element, corners[2])});
    const int k = std::ranges::max({2, 1, 0}, {}, [&](int side) { return lengths[side]; });
    const Vec3 middle = (corners[0] + corners[1] + corners[2]) / 3;
    const SurfacePoint partner = nearest(element, middle);
    if (partner.distance > gap_ + rounding_ + lengths[k]) {
      return;
    }
    // A little inside its corners, so that a rim along a side is no doubt.
    const bool is_in = faces(element, middle, partner);
    const bool is_mixed = std::ranges::any_of(corners, [&](const Vec3& corner) {
      const Vec3 weights = corner + 1e-3 * (middle - corner);
      return faces(element, weights, nearest(element, weights)) != is_in;
    });
    const double size = std::min(longest_side(near_.mesh.corners(element)),
                                 longest_side(far_.mesh.corners(partner.triangle)));
    const double finest = near_.is_of_edges ? 1024 : 32;
    if (lengths[k] > size / (is_mixed ? finest : 0.99)) {
      const Vec3 cut = 0.5 * (corners[(k + 1) % 3] + corners[(k + 2) % 3]);
      for (const int step : {1, 2}) {
        const Vec3& end = corners[(k + step) % 3];
        search({element, {end, cut, near_.is_of_edges ? cut : corners[k]}, measure / 2}, found);
      }
      return;
    }
    const std::vector<Vec3> points = gauss_points(piece);
    for (const Vec3& weights : points) {
      if (const SurfacePoint across = nearest(element, weights); faces(element, weights, across)) {
        found.push_back({element, weights, across, measure / static_cast<double>(points.size())});
      }
    }
  }

  const Domain& domain_;
  const ContactSide& near_;
  const ContactSide& far_;
  double gap_;
  double rounding_;
  std::unique_ptr<LoadedOctree> tree_;
};

class ContactPlacer {
 public:
  ContactPlacer(const Domain& domain, const Contact& contact, std::string key, bool is_thermal,
                const TriangleValues& conductivities, const TriangleValues& thickness)
      : domain_(domain),
        contact_(contact),
        key_(std::move(key)),
        is_thermal_(is_thermal),
        conductivities_(conductivities),
        thickness_(thickness),
        sides_{side_of(0), side_of(1)},
        near_(sides_[1].is_of_edges && !sides_[0].is_of_edges ? 1 : 0) {}

  PlacedContact run() const {
    refuse_shared_vertices();
    const double gap = contact_.gap.value_or(usual_gap());
    const OverlapFinder finder(domain_, sides_[near_], sides_[1 - near_], gap);
    const std::vector<Pairing> pairings = finder.run();
    if (pairings.empty()) {
      throw SettingError(
          key_ + (contact_.gap ? ".gap" : ""),
          fmt::format(
              "\"{}\" and \"{}\" do not face each other within a gap of {:.4g} {}; the "
              "nearest vertex is {:.4g} away. Set `gap`, or where a sheet ends at the joint, "
              "name its edge",
              contact_.between[0], contact_.between[1], gap,
              name_of(domain_.surface().unit.value()), finder.distance()));
    }
    PlacedContact placed;
    for (const Pairing& pairing : pairings) {
      placed.area += area_of(pairing);
    }
    const double metres = domain_.metres();
    const double asked = contact_.total ? *contact_.total / placed.area
                                        : contact_.conductance.value_or(HUGE_VAL) * metres * metres;
    for (const Pairing& pairing : pairings) {
      placed.links.push_back(link_of(pairing, asked * area_of(pairing)));
    }
    for (const ContactSide& side : sides_) {
      if (side.is_of_edges) {
        std::ranges::copy(indices_of(used_vertices(side.mesh)),
                          std::back_inserter(placed.on_edges));
      }
    }
    return placed;
  }

 private:
  ContactSide side_of(int which) const {
    const std::string& name = contact_.between.at(which);
    const Region& region = domain_.region(name, key_ + ".between");
    if (!region.has_area() && region.edges.empty()) {
      domain_.refuse_without_triangles(name, key_ + ".between");
    }
    return {domain_, region};
  }

  void refuse_shared_vertices() const {
    const std::vector<Index> shared =
        indices_of(used_vertices(sides_[0].mesh) && used_vertices(sides_[1].mesh));
    if (!shared.empty()) {
      throw SettingError(
          key_ + ".between",
          fmt::format("\"{}\" and \"{}\" both have the vertex at {}, so heat would pass round the "
                      "contact. Each part needs vertices of its own in the file, which STL cannot "
                      "give where they coincide, and a region that holds it alone, such as a group",
                      contact_.between[0], contact_.between[1],
                      point_text(domain_.mesh().points[shared.front()])));
    }
  }

  /// The mid-surfaces of walls that touch lie half of both thicknesses apart.
  double usual_gap() const {
    double gap = 0;
    for (const ContactSide& side : sides_) {
      gap += thickness_[std::ranges::max(side.sources, {}, [&](Index i) { return thickness_[i]; })];
    }
    return is_thermal_ ? 0.51 * gap / domain_.metres() : 0;
  }

  double area_of(const Pairing& pairing) const {
    if (!sides_[near_].is_of_edges) {
      return pairing.measure;
    }
    const ContactSide& far = sides_[1 - near_];
    const double own = thickness_[sides_[near_].sources[pairing.element]];
    const double other = far.is_of_edges ? thickness_[far.sources[pairing.partner.triangle]] : own;
    return pairing.measure * std::min(own, other) / domain_.metres();
  }

  ContactLink link_of(const Pairing& pairing, double asked) const {
    constexpr double stiffest = 24;
    ContactLink link;
    // By the side that conducts less, and by the coarser mesh.
    double sheet = HUGE_VAL;
    double size = 0;
    for (const int which : {0, 1}) {
      const ContactSide& side = sides_.at(which);
      const Index element = which == near_ ? pairing.element : pairing.partner.triangle;
      const Vec3& weights = which == near_ ? pairing.weights : pairing.partner.weights;
      for (int k = 0; k < 3; ++k) {
        link.difference.unknowns[3 * which + k] = side.mesh.triangles[element][k];
        link.difference.weights[3 * which + k] = which == 0 ? weights[k] : -weights[k];
      }
      const Index source = side.sources[element];
      sheet = std::min(sheet, conductivities_[source] * thickness_[source]);
      size = std::max(size, longest_side(side.mesh.corners(element)));
    }
    const double limit =
        stiffest * sheet * pairing.measure / (sides_[near_].is_of_edges ? size : size * size / 2);
    link.conductance = std::min(asked, limit);
    link.excess = asked > limit ? 1 - limit / asked : 0;
    return link;
  }

  const Domain& domain_;
  const Contact& contact_;
  std::string key_;
  bool is_thermal_;
  const TriangleValues& conductivities_;
  const TriangleValues& thickness_;
  std::array<ContactSide, 2> sides_;
  /// The side that is sampled: one of edges, if there is one.
  int near_;
};

}  // namespace

double PlacedContact::power(const Temperatures& temperatures) const {
  return parallel_sum(links.size(), [&](std::size_t i) {
    return links[i].conductance * links[i].difference.of(temperatures);
  });
}

std::vector<PlacedContact> place_contacts(const Domain& domain, const Problem& problem,
                                          const TriangleValues& conductivities,
                                          const TriangleValues& thickness) {
  std::vector<PlacedContact> placed;
  placed.reserve(problem.contacts.size());
  for (const Contact& contact : problem.contacts) {
    placed.push_back(ContactPlacer(domain, contact, fmt::format("contacts.{}", placed.size()),
                                   problem.material.is_thermal, conductivities, thickness)
                         .run());
  }
  return placed;
}

}  // namespace surfheat
