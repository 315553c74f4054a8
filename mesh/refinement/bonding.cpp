#include "mesh/refinement/bonding.hpp"

#include <map>
#include <ranges>

#include "mesh/groups.hpp"
#include "mesh/measures.hpp"
#include "mesh/refinement/locate.hpp"
#include "mesh/refinement/refiner.hpp"
#include "mesh/refinement/touches.hpp"
#include "mesh/repair/flat_triangles.hpp"
#include "mesh/repair/rounding.hpp"

namespace surfheat {
namespace {

/// Draws the vertices and edges of one sheet into a face of another.
class Stitcher {
 public:
  /// `start` is a triangle of the face.
  Stitcher(EditableMesh& mesh, Index start, double tolerance)
      : mesh_(mesh), near_(start), tolerance_(tolerance) {}

  /// Makes the point a vertex of the face: `vertex` itself, or a new one on a side if that is
  /// `no_index`, unless the face has one there. Returns it, or `no_index` if that cannot be.
  Index insert(const Vec3 point, Index vertex) {
    const Index triangle = find(point);
    if (triangle == no_index) {
      return no_index;
    }
    const auto distance_to_apex = [&](Index side) { return norm(mesh_.point(side) - point); };
    const auto distance_to_side = [&](Index side) {
      return norm(cross(mesh_.point(turned(side, 1)) - point,
                        mesh_.point(turned(side, 2)) - point)) /
             mesh_.length(side);
    };
    const std::array sides{3 * triangle, 3 * triangle + 1, 3 * triangle + 2};
    if (const Index side = std::ranges::min(sides, {}, distance_to_apex);
        distance_to_apex(side) <= 2 * tolerance_) {
      return mesh_.apex(side);
    }
    const Index side = std::ranges::min(sides, {}, distance_to_side);
    if (vertex == no_index) {
      mesh_.split(side, distance_to_apex(turned(side, 1)) / mesh_.length(side));
      vertex = mesh_.splits().back().vertex;
    } else if (distance_to_side(side) > tolerance_) {
      mesh_.split_triangle_at(triangle, vertex);
    } else if (can_split(side, point)) {
      mesh_.split_at(side, vertex);
    } else {
      return no_index;
    }
    mesh_.restore_delaunay();
    return vertex;
  }

  /// Makes the line between two of the face's vertices a chain of borders.
  void connect(Index from, Index to) {
    const Vec3 end = points()[to];
    // Each turn removes a crossing or passes a vertex. The bound is for meshes that overlap.
    for (Index turns = mesh_.side_count(); from != to && from != no_index && turns > 0; --turns) {
      from = advance(from, end);
    }
    mesh_.restore_delaunay();
  }

 private:
  const std::vector<Vec3>& points() const { return mesh_.mesh().points; }

  Index find(const Vec3& point) {
    const auto across = [&](Index side) {
      const Index next = mesh_.next(side) / 3;
      return face_of(next) == face_of(side / 3) ? next : no_index;
    };
    const MeshPoint found = locate(mesh_.mesh(), across, point, near_, 3 * tolerance_);
    near_ = found.triangle;
    return found.distance <= 3 * tolerance_ ? near_ : no_index;
  }

  Index face_of(Index triangle) const { return mesh_.faces().face_of[mesh_.sources()[triangle]]; }

  bool can_split(Index first, const Vec3& point) const {
    Index side = first;
    do {
      if (is_flat({mesh_.point(side), mesh_.point(turned(side, 1)), point}) ||
          is_flat({mesh_.point(side), point, mesh_.point(turned(side, 2))})) {
        return false;
      }
      side = mesh_.next(side);
    } while (side != first);
    return true;
  }

  /// The sides that face the vertex, in the triangles of the face.
  std::vector<Index> star_of(Index vertex) {
    std::vector<Index> star;
    const auto add = [&](Index triangle) {
      for (Index side = 3 * triangle; side < 3 * triangle + 3; ++side) {
        if (mesh_.apex(side) == vertex && face_of(triangle) == face_of(near_) &&
            std::ranges::count(star, side) == 0) {
          star.push_back(side);
        }
      }
    };
    if (const Index triangle = find(points()[vertex]); triangle != no_index) {
      add(triangle);
    }
    // It grows as it is read.
    for (std::size_t read = 0; read < star.size();) {
      const Index side = star[read++];
      add(mesh_.next(turned(side, 1)) / 3);
      add(mesh_.next(turned(side, 2)) / 3);
    }
    return star;
  }

  /// Returns the vertex that the chain has reached, or `no_index` if the line leaves the face.
  Index advance(Index from, const Vec3& end) {
    const Vec3 start = points()[from];
    const Vec3 along = normalized(end - start);
    const std::vector<Index> star = star_of(from);
    for (const Index side : star) {
      for (const int step : {1, 2}) {
        const Vec3 offset = mesh_.point(turned(side, step)) - start;
        if (dot(offset, along) > 0 && dot(offset, along) <= norm(end - start) + tolerance_ &&
            norm(cross(offset, along)) <= 2 * tolerance_) {
          mesh_.make_border(turned(side, 3 - step));
          return mesh_.apex(turned(side, step));
        }
      }
    }
    for (const Index side : star) {
      const Vec3 left = cross(normalized(area_vector(mesh_.mesh().corners(side / 3))), along);
      if (dot(mesh_.point(turned(side, 1)) - start, left) < 0 &&
          dot(mesh_.point(turned(side, 2)) - start, left) > 0) {
        clear_a_crossing(side, start, left);
        return from;
      }
    }
    return no_index;
  }

  /// Flips one of the edges that the line crosses out of its way, from `first` on, or else splits
  /// that one. Each crossed side runs from the line's right to its left.
  void clear_a_crossing(Index first, const Vec3& start, const Vec3& left) {
    const auto offset = [&](Index side) { return dot(mesh_.point(side) - start, left); };
    for (Index side = first; !mesh_.is_border(side);) {
      const Index twin = mesh_.next(side);
      const Vec3& r = mesh_.point(side);
      const Vec3& s = mesh_.point(twin);
      const std::array one{r, mesh_.point(turned(side, 1)), s};
      const std::array other{s, mesh_.point(turned(side, 2)), r};
      const bool is_last = std::abs(offset(twin)) <= 2 * tolerance_;
      if ((side == first || is_last || offset(side) * offset(twin) > 0) &&
          dot(area_vector(one), area_vector(other)) > 0 &&
          std::min(triangle_area(one), triangle_area(other)) > 2 * tolerance_ * norm(s - r)) {
        mesh_.flip(side);
        return;
      }
      if (is_last) {
        break;
      }
      side = turned(twin, offset(twin) > 0 ? 1 : 2);
    }
    mesh_.split(first,
                offset(turned(first, 1)) / (offset(turned(first, 1)) - offset(turned(first, 2))));
  }

  EditableMesh& mesh_;
  Index near_;
  double tolerance_;
};

/// A point of an open edge that both sheets must have.
struct Station {
  double share;
  /// `no_index` for one that neither has yet.
  Index vertex;
  bool is_start;
};

/// For the touches of one edge on one face, in order along the edge. A stretch that goes on in the
/// next triangle needs no station between them, unless the face has a vertex there.
std::vector<Station> stations_of(const TriangleMesh& facets, std::span<const Touch> touches) {
  const auto [first, last] = touches.front().open.edge;
  const Vec3 along = facets.points[last] - facets.points[first];
  const auto vertex_at = [&](const Touch& touch, double share) {
    const auto [a, b, c] = facets.triangles[touch.triangle];
    for (const Index vertex : {first, last, a, b, c}) {
      if (norm(facets.points[first] + share * along - facets.points[vertex]) <=
          2 * touch.tolerance) {
        return vertex;
      }
    }
    return no_index;
  };
  std::vector<Station> stations;
  for (const Touch& touch : touches) {
    // Slivers too narrow to count may lie between two stretches.
    if (stations.empty() ||
        (touch.from - stations.back().share) * norm(along) > 64 * touch.tolerance) {
      stations.push_back({touch.from, vertex_at(touch, touch.from), true});
    } else if (touch.to <= stations.back().share) {
      continue;
    } else if (stations.back().vertex == no_index) {
      stations.pop_back();
    }
    stations.push_back({touch.to, vertex_at(touch, touch.to), false});
  }
  return stations;
}

void stitch(EditableMesh& mesh, std::span<const Touch> touches) {
  const TriangleMesh& facets = mesh.faces().mesh;
  const Touch& first = touches.front();
  const Vec3 start = facets.points[first.open.edge[0]];
  const Vec3 along = facets.points[first.open.edge[1]] - start;
  const double tolerance = std::ranges::max(touches, {}, &Touch::tolerance).tolerance;
  Stitcher base(mesh, first.triangle, tolerance);
  Stitcher own(mesh, first.open.triangle, tolerance);
  Index previous = no_index;
  for (const auto& [share, vertex, is_start] : stations_of(facets, touches)) {
    const Index shared =
        base.insert(vertex == no_index ? start + share * along : facets.points[vertex], vertex);
    if (shared != no_index) {
      own.insert(mesh.mesh().points[shared], shared);
      if (!is_start && previous != no_index) {
        base.connect(previous, shared);
      }
    }
    previous = shared;
  }
}

std::vector<Touch> touches_in(const Surface& surface, const TriangleMesh& mesh,
                              const std::vector<Side>& open, double tolerance) {
  std::vector<Touch> touches = find_touches(mesh, open, tolerance);
  for (const auto& [first, second] : vertices_kept_apart(surface)) {
    const auto lies = [&](const Touch& touch, const BoolArray& edge_in,
                          const BoolArray& triangle_in) {
      const auto count_in = [](const auto& vertices, const BoolArray& flags) {
        return std::ranges::count_if(vertices, [&](Index vertex) { return flags[vertex]; });
      };
      return count_in(touch.open.edge, edge_in) == 2 &&
             count_in(mesh.triangles[touch.triangle], triangle_in) >= 2;
    };
    std::erase_if(touches, [&, &a = first, &b = second](const Touch& touch) {
      return lies(touch, a, b) || lies(touch, b, a);
    });
  }
  return touches;
}

}  // namespace

bool bond(Surface& surface, std::optional<double> join_tolerance) {
  if (join_tolerance.value_or(0) < 0) {
    return false;
  }
  // Most meshes have no touch, which shows without cleaning them. All edges of a soup are open.
  const std::vector<Side> open = open_sides(surface.mesh);
  const auto has_area = [&](Index i) { return triangle_area(surface.mesh.corners(i)) > 0; };
  if (open.empty() ||
      std::ranges::none_of(std::views::iota(0, surface.mesh.triangle_count()), has_area)) {
    return false;
  }
  const double tolerance =
      join_tolerance ? std::max(*join_tolerance, 1e-12 * norm(bounds_of(surface.mesh).size()))
                     : rounding_distance(surface.mesh);
  const bool is_soup = open.size() > std::max<std::size_t>(surface.mesh.triangles.size(), 10'000);
  if (!is_soup && touches_in(surface, surface.mesh, open, tolerance).empty()) {
    return false;
  }

  // Where two ribs cross, the first pass gives the base a vertex, and the second the ribs.
  bool has_changed = false;
  for (int pass = 0; pass < 3; ++pass) {
    Refiner refiner(surface, join_tolerance, 0, 0);
    EditableMesh& mesh = refiner.mesh();
    const Faces& faces = mesh.faces();
    std::map<std::pair<Edge, Index>, std::vector<Touch>> by_edge_and_face;
    for (const Touch& touch : touches_in(surface, faces.mesh, open_sides(faces.mesh), tolerance)) {
      by_edge_and_face[{touch.open.edge, faces.face_of[touch.triangle]}].push_back(touch);
    }
    for (auto& [key, touches] : by_edge_and_face) {
      std::ranges::sort(touches, {},
                        [](const Touch& each) { return std::pair(each.from, each.to); });
      stitch(mesh, touches);
    }
    if (mesh.mesh().triangles == faces.mesh.triangles) {
      break;
    }
    has_changed = true;
    surface = refiner.surface();
  }
  return has_changed;
}

}  // namespace surfheat
