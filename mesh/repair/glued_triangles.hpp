#pragma once

#include <array>
#include <unordered_map>

#include "mesh/repair/edge_flip.hpp"
#include "mesh/weights.hpp"

namespace surfheat {

/// Intrinsic triangles, and which side is glued to which. The host changes them one by one.
///
/// Any triangle can be doubled into two sheets of half its share, so a double cover takes memory
/// only where it is needed.
class GluedTriangles {
 public:
  GluedTriangles(IntrinsicTriangles triangles, Mirrored<SideLink> links)
      : triangles_(std::move(triangles)), links_(std::move(links)) {}

  /// As the function of that name.
  Mirrored<Index> flip_in_rounds(Processor processor, double margin);

  const IntrinsicTriangles& triangles() const { return triangles_; }
  const Mirrored<SideLink>& links() const { return links_; }
  IntrinsicTriangles take_triangles() { return std::move(triangles_); }
  Index side_count() const { return count_of(links_); }

  /// The side that this one is glued to, or `no_index`.
  Index twin(Index side) const { return links_[side].side; }
  /// Whether a glued side runs the same way as its twin, as where the winding changes.
  bool is_aligned(Index side) const { return links_[side].aligned; }
  bool is_doubled(Index triangle) const { return triangles_[triangle].share < 1; }

  /// Joins two sides between the same two distinct vertices.
  void glue(Index a, Index b);

  /// Before anything is doubled. Sides that then disagree on their length are unglued.
  void set_lengths(std::span<const std::array<double, 3>> lengths);

  /// Appends the triangle's second sheet, and returns it. Unglued sides stay so on both sheets.
  Index double_triangle(Index triangle);

  /// Whether the side is glued, and the two angles that face it exceed pi by about `margin`.
  bool needs_flip(Index side, double margin) const {
    return surfheat::needs_flip(triangles_.data(), side, twin(side), margin);
  }

  /// Turns the edge into the other diagonal of its two triangles, as side 0 of both. Once anything
  /// is doubled, both must be.
  void flip(Index side);

 private:
  IntrinsicTriangles triangles_;
  Mirrored<SideLink> links_;
  /// A single triangle's side that meets two sheets has its second link here.
  std::unordered_map<Index, SideLink> second_links_;
};

}  // namespace surfheat
