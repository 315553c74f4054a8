#pragma once

#include <vector>

#include "mesh/refinement/faces.hpp"

namespace surfheat {

/// How a vertex came to lie on an edge.
struct Split {
  /// The ends of that edge.
  Edge parents{};
  Index vertex = 0;
  /// Whether the split made the vertex.
  bool is_new = true;
  /// A facet nearby, in the same face.
  Index source = 0;
};

/// Redraws the triangles of some Faces, whose own triangles are here called facets. Their vertices
/// stay, and new ones lie on the facets. Sides are numbered as in `EdgeRings`.
class EditableMesh {
 public:
  explicit EditableMesh(Faces faces);

  const Faces& faces() const { return faces_; }
  const TriangleMesh& mesh() const { return mesh_; }
  /// In the order in which they were made.
  const std::vector<Split>& splits() const { return splits_; }
  /// For each triangle, a facet of its face.
  const std::vector<Index>& sources() const { return sources_; }

  Index side_count() const { return count_of(next_); }
  /// The next side on the same edge, in no order.
  Index next(Index side) const { return next_[side]; }
  bool is_border(Index side) const { return is_border_[side]; }
  /// The vertex that a side faces.
  Index apex(Index side) const { return mesh_.triangles[side / 3][side % 3]; }
  const Vec3& point(Index side) const { return mesh_.points[apex(side)]; }
  double length(Index side) const { return norm(point(turned(side, 1)) - point(turned(side, 2))); }

  /// Splits every triangle on the edge, at `share` of the way along the side. Each side of a seam
  /// gets a vertex of its own.
  void split(Index side, double share);
  /// The same, at a vertex of other triangles.
  void split_at(Index side, Index vertex);
  void split_triangle_at(Index triangle, Index vertex);
  /// Turns an edge that is no border into the other diagonal of its two triangles.
  void flip(Index side);
  void make_border(Index side);

  /// Flips the edges that the changes so far have left non-Delaunay, as far as the shape allows.
  void restore_delaunay();
  /// Makes the next call of that look at this edge too.
  void check_later(Index side) { due_.push_back(side); }

 private:
  Index& corner(Index side) { return mesh_.triangles[side / 3][side % 3]; }
  void link(Index a, Index b);
  /// `to` takes the place of `from` on its edge.
  void move_side(Index from, Index to);
  /// Appends a copy of the triangle, with no side linked, and returns its first side.
  Index copy_triangle(Index triangle);
  /// The facet under the point at `share` along the side.
  MeshPoint facet_under(Index side, double share) const;
  /// `vertex` is `no_index` for new ones at `at`.
  void split_ring(Index first_side, const Vec3& at, Index vertex);
  Index vertex_on(Index side, const Vec3& at, Index vertex, std::size_t first_split);
  bool needs_flip(Index side) const;
  bool flip_keeps_curved_shape(Index side) const;

  Faces faces_;
  TriangleMesh mesh_;
  std::vector<Split> splits_;
  std::vector<Index> sources_;
  /// The facet under each corner, in curved faces. Empty if there is none.
  std::vector<Index> facets_;
  std::vector<Index> next_;
  std::vector<bool> is_border_;
  /// Sides that may need a flip.
  std::vector<Index> due_;
};

inline double cotangent_at(const Vec3& apex, const Vec3& a, const Vec3& b) {
  return dot(a - apex, b - apex) / norm(cross(a - apex, b - apex));
}

}  // namespace surfheat
