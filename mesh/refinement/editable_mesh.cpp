#include "mesh/refinement/editable_mesh.hpp"

#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/refinement/locate.hpp"
#include "mesh/repair/flat_triangles.hpp"

namespace surfheat {
namespace {

/// As a share of its length, the most that any edge may sag. It leaves seven edges at a cone's tip.
constexpr double steepest_sag = 0.1;

}  // namespace

EditableMesh::EditableMesh(Faces faces)
    : faces_(std::move(faces)),
      mesh_(faces_.mesh),
      sources_(all_indices(mesh_.triangle_count())),
      facets_(faces_.sags.empty() ? 0 : faces_.rings.side_count()),
      next_(faces_.rings.side_count()),
      is_border_(std::begin(faces_.is_border), std::end(faces_.is_border)) {
  parallel_for(side_count(), [&](Index side) { next_[side] = faces_.rings.next(side); });
  parallel_for(count_of(facets_), [&](Index side) { facets_[side] = side / 3; });
}

void EditableMesh::link(Index a, Index b) {
  next_[a] = b;
  next_[b] = a;
  is_border_[a] = is_border_[b] = false;
}

void EditableMesh::move_side(Index from, Index to) {
  Index before = from;
  while (next_[before] != from) {
    before = next_[before];
  }
  next_[before] = to;
  next_[to] = next_[from];
  is_border_[to] = is_border_[from];
}

Index EditableMesh::copy_triangle(Index triangle) {
  mesh_.triangles.push_back(mesh_.triangles[triangle]);
  sources_.push_back(sources_[triangle]);
  for (Index side = 3 * triangle; side < 3 * triangle + 3; ++side) {
    next_.push_back(no_index);
    is_border_.push_back(is_border_[side]);
    if (!facets_.empty()) {
      facets_.push_back(facets_[side]);
    }
  }
  return side_count() - 3;
}

void EditableMesh::make_border(Index side) {
  is_border_[side] = is_border_[next_[side]] = true;
}

MeshPoint EditableMesh::facet_under(Index side, double share) const {
  const Index from = turned(side, 1);
  const Index to = turned(side, 2);
  // The later vertex is the less likely to be the hub of a fan, whose facet tells nothing.
  return locate(faces_, point(from) + share * (point(to) - point(from)),
                facets_[apex(from) > apex(to) ? from : to], 2 * steepest_sag * length(side));
}

void EditableMesh::split(Index side, double share) {
  const Vec3 start = point(turned(side, 1));
  const bool sags = !is_border_[side] && faces_.is_curved(sources_[side / 3]);
  split_ring(side,
             sags ? facet_under(side, share).position(faces_.mesh)
                  : start + share * (point(turned(side, 2)) - start),
             no_index);
}

void EditableMesh::split_at(Index side, Index vertex) {
  split_ring(side, mesh_.points[vertex], vertex);
}

Index EditableMesh::vertex_on(Index side, const Vec3& at, Index vertex, std::size_t first_split) {
  const Edge parents = undirected(side_ends(mesh_.triangles, side));
  for (const Split& earlier : std::span(splits_).subspan(first_split)) {
    if (earlier.parents == parents) {
      return earlier.vertex;
    }
  }
  const bool is_new = vertex == no_index;
  splits_.push_back({parents, is_new ? mesh_.vertex_count() : vertex, is_new, sources_[side / 3]});
  if (is_new) {
    mesh_.points.push_back(at);
  }
  return splits_.back().vertex;
}

// Each triangle keeps the half that touches the start of `first_side`.
void EditableMesh::split_ring(Index first_side, const Vec3& at, Index vertex) {
  const Vec3 start = point(turned(first_side, 1));
  const Vec3 place = at;  // `at` may lie in a list that grows.
  const std::size_t first_split = splits_.size();
  const Index first_new = side_count();
  Index side = first_side;
  do {
    const int to_start = point(turned(side, 1)) == start ? 1 : 2;
    const int to_end = 3 - to_start;
    if (faces_.is_curved(sources_[side / 3])) {
      const double share = norm(place - point(turned(side, 1))) / length(side);
      sources_[side / 3] = facet_under(side, share).triangle;
    }
    const Index middle = vertex_on(side, place, vertex, first_split);
    const Index copy = copy_triangle(side / 3) + side % 3;
    for (const Index moved : {turned(side, to_end), turned(copy, to_start)}) {
      corner(moved) = middle;
      if (!facets_.empty()) {
        facets_[moved] = sources_[side / 3];
      }
      due_.push_back(moved);
    }
    move_side(turned(side, to_start), turned(copy, to_start));
    link(turned(side, to_start), turned(copy, to_end));
    if (faces_.is_curved(sources_[side / 3])) {
      // A long edge that the shape kept from flipping may leave halves that can.
      due_.insert(due_.end(), {side, copy, turned(side, to_start)});
    }

    // The new halves form a ring like that of the old.
    side = next_[side];
    next_[copy] = (side == first_side ? first_new : side_count()) + side % 3;
  } while (side != first_side);
}

// Piece k has the vertex in place of corner k, and so keeps side k.
void EditableMesh::split_triangle_at(Index triangle, Index vertex) {
  const std::array firsts{3 * triangle, copy_triangle(triangle), copy_triangle(triangle)};
  for (int k = 0; k < 3; ++k) {
    corner(firsts[k] + k) = vertex;
    due_.push_back(firsts[k] + k);
    if (k > 0) {
      move_side(firsts[0] + k, firsts[k] + k);
    }
  }
  for (int k = 0; k < 3; ++k) {
    link(firsts[k] + (k + 1) % 3, firsts[(k + 1) % 3] + k);
  }
}

void EditableMesh::flip(Index side) {
  const Index twin = next_[side];
  corner(turned(side, 2)) = apex(twin);
  corner(turned(twin, 2)) = apex(side);
  if (!facets_.empty()) {
    facets_[turned(side, 2)] = facets_[twin];
    facets_[turned(twin, 2)] = facets_[side];
  }
  move_side(turned(twin, 1), side);
  move_side(turned(side, 1), twin);
  link(turned(side, 1), turned(twin, 1));
  due_.insert(due_.end(), {side, turned(side, 2), twin, turned(twin, 2)});
}

// On a quadric, a chord sags by a quarter of its drop below the tangent plane at either end. The
// lesser of the two holds at a tip too, which has no tangent plane.
bool EditableMesh::flip_keeps_curved_shape(Index side) const {
  const Index twin = next_[side];
  const Vec3& r = point(side);
  const Vec3& p = point(turned(side, 1));
  const Vec3& q = point(turned(side, 2));
  const Vec3& s = point(twin);
  double allowed = steepest_sag * norm(s - r);
  for (const Index each : {side, turned(side, 1), turned(side, 2), twin}) {
    allowed = std::min(allowed, faces_.sags[facets_[each]]);
  }
  const auto normal_at = [&](Index each) {
    return normalized(area_vector(faces_.mesh.corners(facets_[each])));
  };
  const double drop =
      std::min(std::abs(dot(normal_at(side), s - r)), std::abs(dot(normal_at(twin), s - r)));
  const Vec3 across = normalized(cross(s - r, q - p));
  const auto faces_the_same_way = [&](const std::array<Vec3, 3>& corners) {
    return dot(normalized(area_vector(corners)), across) > 0.8;
  };
  return drop <= 4 * allowed && std::abs(dot(r - p, across)) <= 2 * allowed &&
         faces_the_same_way({r, p, s}) && faces_the_same_way({s, q, r});
}

bool EditableMesh::needs_flip(Index side) const {
  if (is_border_[side]) {
    return false;
  }
  const Vec3& r = point(side);
  const Vec3& p = point(turned(side, 1));
  const Vec3& q = point(turned(side, 2));
  const Vec3& s = point(next_[side]);
  // The margin leaves ties alone, and the second test keeps rounding from flipping an edge back.
  // A plane face may still hide a crease, where a sliver lay between two planes.
  const double before = cotangent_at(r, p, q) + cotangent_at(s, p, q);
  return before < -1e-6 && cotangent_at(p, r, s) + cotangent_at(q, r, s) > 0 &&
         !is_flat({r, p, s}) && !is_flat({s, q, r}) &&
         (faces_.is_curved(sources_[side / 3]) ? flip_keeps_curved_shape(side)
                                               : Crease(p, q, r, s).is_within(faces_.rounding));
}

void EditableMesh::restore_delaunay() {
  while (!due_.empty()) {
    const Index side = due_.back();
    due_.pop_back();
    if (needs_flip(side)) {
      flip(side);
    }
  }
}

}  // namespace surfheat
