#include "mesh/solid/pieces.hpp"

#include <algorithm>
#include <numeric>

#include "mesh/parts.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {
namespace {

/// The share of the way at which the segment passes the triangle, if it does.
std::optional<double> segment_crossing(const Vec3& from, const Vec3& to,
                                       const std::array<Vec3, 3>& corners) {
  const Vec3 a = corners[0] - from;
  const Vec3 b = corners[1] - from;
  const Vec3 c = corners[2] - from;
  const Vec3 along = to - from;
  const auto [least, most] =
      std::minmax({dot(along, cross(a, b)), dot(along, cross(b, c)), dot(along, cross(c, a))});
  const Vec3 normal = cross(b - a, c - a);
  const double share = dot(normal, a) / dot(normal, along);
  return (least >= 0 || most <= 0) && share > 0 && share < 1 ? std::optional(share) : std::nullopt;
}

/// Facets that hang together within the leaf make a sheet, which parts the leaf in two. Sheets that
/// face each other through solid bound one piece.
class PieceFinder {
 public:
  PieceFinder(std::span<Facet> facets, std::span<const Index> chosen, const TriangleMesh& placed,
              std::span<const Index> body_of_triangle)
      : facets_(facets),
        chosen_(chosen),
        placed_(placed),
        body_of_triangle_(body_of_triangle),
        sets_(count_of(chosen)) {}

  std::vector<SolidPiece> run() {
    join_sheets();
    const std::vector<Index> sheets = largest_of_each_set();
    for (const Index sheet : sheets) {
      const Index first =
          *std::ranges::find(sheets, body_of(sheet), [&](Index i) { return body_of(i); });
      if (first != sheet) {
        join_through_solid(first, sheet);
      }
    }
    std::vector<SolidPiece> pieces;
    for (const Index largest : largest_of_each_set()) {
      std::vector<Facet*> members;
      for (Index i = 0; i < count_of(chosen_); ++i) {
        if (sets_.find(i) == sets_.find(largest)) {
          members.push_back(&facet(i));
        }
      }
      constexpr double least_volume = 1e-10;
      if (const SolidPiece piece = measure(members, largest); piece.volume > least_volume) {
        for (Facet* const member : members) {
          member->cell = count_of(pieces);
        }
        pieces.push_back(piece);
      }
    }
    return pieces;
  }

 private:
  Facet& facet(Index i) const { return facets_[chosen_[i]]; }
  Index body_of(Index i) const { return body_of_triangle_[facet(i).triangle]; }

  void join_sheets() {
    std::vector<std::pair<Edge, Index>> sides;
    for (Index i = 0; i < count_of(chosen_); ++i) {
      for (int k = 0; k < 3; ++k) {
        if ((facet(i).sides >> k & 1) != 0) {
          sides.emplace_back(undirected(side_ends(placed_.triangles[facet(i).triangle], k)), i);
        }
      }
    }
    std::ranges::sort(sides);
    for (std::size_t i = 1; i < sides.size(); ++i) {
      if (sides[i].first == sides[i - 1].first) {
        sets_.merge(sides[i].second, sides[i - 1].second);
      }
    }
  }

  std::vector<Index> largest_of_each_set() {
    std::vector<Index> largest(chosen_.size(), no_index);
    for (Index i = 0; i < count_of(chosen_); ++i) {
      Index& best = largest[sets_.find(i)];
      best = best == no_index || facet(i).area > facet(best).area ? i : best;
    }
    std::erase(largest, no_index);
    return largest;
  }

  /// A segment from within one's solid to within the other's is in solid on every second stretch.
  void join_through_solid(Index first, Index last) {
    const auto behind = [&](Index i) {
      return facet(i).leaf.key.place(facet(i).centroid - 1e-8 * facet(i).normal);
    };
    const Vec3 from = behind(first);
    const Vec3 to = behind(last);
    std::vector<std::pair<double, Index>> crossings;
    for (Index i = 0; i < count_of(chosen_); ++i) {
      if (const auto share = body_of(i) == body_of(first)
                                 ? segment_crossing(from, to, placed_.corners(facet(i).triangle))
                                 : std::nullopt) {
        crossings.emplace_back(*share, i);
      }
    }
    std::ranges::sort(crossings);
    Index entered = first;
    for (const auto& [share, i] : crossings) {
      const bool leaves = dot(facet(i).normal, to - from) > 0;
      if (leaves && entered != no_index) {
        sets_.merge(entered, i);
      }
      entered = leaves ? no_index : i;
    }
    if (entered != no_index) {
      sets_.merge(entered, last);
    }
  }

  /// By the divergence theorem. The facets leave open only whether the leaf's highest corner is in
  /// the piece, which adds 1 to the volume and to every aperture.
  SolidPiece measure(const std::vector<Facet*>& members, Index largest) const {
    double top = 0;
    Vec3 areas;
    Vec3 moments;
    Vec3 second_moments;
    SolidPiece piece{.body = body_of(largest), .bounds = {}};
    for (const Facet* const member : members) {
      top += member->top;
      piece.bounds.include(member->bounds);
      for (int axis = 0; axis < 3; ++axis) {
        const double area = member->area * member->normal[axis];
        areas[axis] += area;
        moments[axis] += area * member->centroid[axis];
        second_moments[axis] += area * member->squares[axis];
      }
    }
    piece.volume = top + moments.x;
    const double all =
        7 * piece.volume + dot(areas - 2 * moments, {1, 1, 1});  // With the six apertures.
    // A chip too small for that sum to tell has the leaf's centre on its larger side.
    const Facet& main = facet(largest);
    const bool is_chip = std::abs(all) < 1e-10;
    if (is_chip ? main.sides != 7 && dot(main.centroid - Vec3{0.5, 0.5, 0.5}, main.normal) > 0
                : all < 0) {
      piece.volume += 1;
    }
    for (int axis = 0; axis < 3; ++axis) {
      constexpr double least_aperture = 1e-9;
      const auto settled = [](double area) {
        return area > least_aperture ? std::min(area, 1.0) : 0;
      };
      const double upper = piece.volume - moments[axis];
      piece.apertures[2 * std::size_t{1} * axis] = settled(upper + areas[axis]);
      piece.apertures[2 * std::size_t{1} * axis + 1] = settled(upper);
      double& low = piece.bounds.min[axis];
      double& high = piece.bounds.max[axis];
      low = settled(upper + areas[axis]) > 0 ? 0 : low;
      high = settled(upper) > 0 ? 1 : high;
      piece.centroid[axis] =
          std::fmin(std::fmax((upper + second_moments[axis]) / 2 / piece.volume, low), high);
    }
    piece.volume = std::min(piece.volume, 1.0);
    return piece;
  }

  std::span<Facet> facets_;
  std::span<const Index> chosen_;
  const TriangleMesh& placed_;
  std::span<const Index> body_of_triangle_;
  DisjointSets sets_;
};

}  // namespace

std::vector<SolidPiece> find_pieces(std::span<Facet> facets, std::span<const Index> chosen,
                                    const TriangleMesh& placed,
                                    std::span<const Index> body_of_triangle) {
  return PieceFinder(facets, chosen, placed, body_of_triangle).run();
}

}  // namespace surfheat
