#pragma once

#include <array>
#include <unordered_map>

#include "mesh/cotangent.hpp"

namespace surfheat {

/// Intrinsic triangles, and which side is glued to which. Sides are numbered as in `EdgeRings`.
/// Vertices cannot tell what is glued, since flips make loops, and several edges between two ends.
///
/// Any triangle can be doubled into two sheets of half its share, so a double cover takes memory
/// only where it is needed.
class GluedTriangles {
 public:
  /// Takes at most 2^30 sides, all unglued.
  explicit GluedTriangles(IntrinsicTriangles triangles);

  const IntrinsicTriangles& triangles() const { return triangles_; }
  IntrinsicTriangles take_triangles() { return std::move(triangles_); }
  Index side_count() const { return count_of(links_); }

  /// The side that this one is glued to, or `no_index`.
  Index twin(Index side) const { return links_[side].side; }
  /// Whether a glued side runs the same way as its twin, as where the winding changes.
  bool is_aligned(Index side) const { return links_[side].aligned; }
  bool is_doubled(Index triangle) const { return triangles_[triangle].share < 1; }

  /// Joins two sides between the same two distinct vertices. Threads may glue different sides.
  void glue(Index a, Index b);

  /// Before anything is doubled. Sides that then disagree on their length are unglued.
  void set_lengths(std::span<const std::array<double, 3>> lengths);

  /// Appends the triangle's second sheet, and returns it. Unglued sides stay so on both sheets.
  Index double_triangle(Index triangle);

  /// Whether the side is glued, and the two angles that face it exceed pi by about `margin`.
  bool needs_flip(Index side, double margin) const;

  /// Turns the edge into the other diagonal of its two triangles, as side 0 of both. Once anything
  /// is doubled, both must be. Before that, threads may flip pairs of triangles that do not touch.
  void flip(Index side);

 private:
  struct Link {
    Index side : 31 = no_index;
    bool aligned : 1 = false;
  };

  static Link make_link(Index side, bool aligned);
  /// The link that leads back to a glued side.
  Link& link_to(Index side);

  IntrinsicTriangles triangles_;
  RawVector<Link> links_;
  /// A single triangle's side that meets two sheets has its second link here.
  std::unordered_map<Index, Link> second_links_;
};

/// Whether two sides are of one length, but for rounding.
inline bool are_alike(double a, double b) {
  return std::abs(a - b) <= 1e-10 * std::max(a, b);
}

/// For each corner, the perimeter less twice the side that faces it: what the triangle inequality
/// has to spare. Accurate for needles too, and never negative.
std::array<double, 3> corner_slacks(const std::array<double, 3>& lengths);

/// The cotangent of the angle at corner k.
double corner_cotangent(const std::array<double, 3>& lengths, int k);

}  // namespace surfheat
