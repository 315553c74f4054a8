#pragma once

// One flip of an edge between intrinsic triangles, on either processor. Sides are numbered as in
// `EdgeRings`.

#include "mesh/intrinsic_triangle.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {

inline constexpr Index largest_glued_side = (1 << 30) - 1;

/// What a side is glued to. Vertices cannot tell that, since flips make loops, and several edges
/// between two ends.
struct SideLink {
  Index side : 31 = no_index;
  /// Whether the two run the same way, as where the winding changes.
  bool aligned : 1 = false;
};

SURFHEAT_HOST_DEVICE inline SideLink make_link(Index side, bool aligned) {
  return side == no_index ? SideLink{} : SideLink{side & largest_glued_side, aligned};
}

/// From side `a` to `b`, which lie between the same two distinct vertices.
SURFHEAT_HOST_DEVICE inline SideLink link_between(const IntrinsicTriangle* triangles, Index a,
                                                  Index b) {
  return make_link(
      b, triangles[a / 3].vertices[(a + 1) % 3] == triangles[b / 3].vertices[(b + 1) % 3]);
}

/// A quick test that settles most edges: the two cosines add to more than zero, beyond doubt.
SURFHEAT_HOST_DEVICE inline bool is_clearly_delaunay(const SideLengths& near, int k,
                                                     const SideLengths& far, int l) {
  const double a = near[(k + 1) % 3];
  const double b = near[(k + 2) % 3];
  const double c = far[(l + 1) % 3];
  const double d = far[(l + 2) % 3];
  return (1 - 1e-9) * ((a * a + b * b) * c * d + (c * c + d * d) * a * b) >
         near[k] * near[k] * c * d + far[l] * far[l] * a * b;
}

/// Whether the side is glued to `other`, and the two angles that face it exceed pi by about
/// `margin`.
SURFHEAT_HOST_DEVICE inline bool needs_flip(const IntrinsicTriangle* triangles, Index side,
                                            Index other, double margin) {
  if (other == no_index || other / 3 == side / 3 ||
      is_clearly_delaunay(triangles[side / 3].lengths, side % 3, triangles[other / 3].lengths,
                          other % 3)) {
    return false;
  }
  // Two angles exceed pi when the tangents of their halves multiply to more than one.
  const HalfAngle near(triangles[side / 3].lengths, side % 3);
  const HalfAngle far(triangles[other / 3].lengths, other % 3);
  return near.sine * far.sine > (1 + 2 * margin) * near.cosine * far.cosine;
}

/// The distance between the far ends of two sides `a` and `b` that enclose both angles.
SURFHEAT_HOST_DEVICE inline double diagonal_length(double a, double b, const HalfAngle& first,
                                                   const HalfAngle& second) {
  const double sine = std::sqrt(first.sine * second.cosine) + std::sqrt(first.cosine * second.sine);
  const double scale = (first.sine + first.cosine) * (second.sine + second.cosine);
  return std::sqrt((a - b) * (a - b) + 4 * a * b * (sine * sine / scale));
}

/// Turns the edge into the other diagonal of its two triangles, as side 0 of both. `link_to(side)`
/// is the link that leads back to a glued side.
template <class LinkTo>
SURFHEAT_HOST_DEVICE void flip_edge(IntrinsicTriangle* triangles, SideLink* links, Index side,
                                    const LinkTo& link_to) {
  // Triangles (r, p, q) and (s, q, p) become (p, s, r) and (q, r, s). Corners are named by the
  // sides that face them.
  const Index other = links[side].side;
  const bool aligned = links[side].aligned;
  const auto vertex = [&](Index at) { return triangles[at / 3].vertices[at % 3]; };
  const auto length = [&](Index at) { return triangles[at / 3].lengths[at % 3]; };
  const Index qr = turned(side, 1);
  const Index rp = turned(side, 2);
  const Index ps = turned(other, aligned ? 2 : 1);
  const Index sq = turned(other, aligned ? 1 : 2);

  IntrinsicTriangle& first = triangles[side / 3];
  IntrinsicTriangle& second = triangles[other / 3];
  const double diagonal = diagonal_length(length(rp), length(ps), HalfAngle(first.lengths, qr % 3),
                                          HalfAngle(second.lengths, sq % 3));
  const IntrinsicTriangle at_p{
      {vertex(qr), vertex(other), vertex(side)}, first.share, {diagonal, length(rp), length(ps)}};
  const IntrinsicTriangle at_q{
      {vertex(rp), vertex(side), vertex(other)}, first.share, {diagonal, length(sq), length(qr)}};
  first = at_p;
  second = at_q;

  const Index first_side = side - side % 3;
  const Index second_side = other - other % 3;
  const std::array from{rp, ps, sq, qr};
  const std::array to{first_side + 1, first_side + 2, second_side + 1, second_side + 2};
  const std::array reversed{false, aligned, aligned, false};
  std::array<SideLink, 4> moved{};
  std::array<SideLink*, 4> leading_back{};
  for (int i = 0; i < 4; ++i) {
    const SideLink link = links[from[i]];
    // Two of the four may be glued to each other.
    int j = 0;
    while (j < 4 && from[j] != link.side) {
      ++j;
    }
    if (j < 4) {
      moved[i] = make_link(to[j], link.aligned != (reversed[i] != reversed[j]));
    } else if (link.side != no_index) {
      moved[i] = make_link(link.side, link.aligned != reversed[i]);
      leading_back[i] = link_to(from[i]);
    }
  }
  for (int i = 0; i < 4; ++i) {
    links[to[i]] = moved[i];
    if (leading_back[i] != nullptr) {
      *leading_back[i] = make_link(to[i], moved[i].aligned);
    }
  }
  links[first_side] = make_link(second_side, false);
  links[second_side] = make_link(first_side, false);
}

}  // namespace surfheat
