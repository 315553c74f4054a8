#include "mesh/repair/glued_triangles.hpp"

#include <algorithm>
#include <stdexcept>

#include "mesh/repair/edge_rings.hpp"

namespace surfheat {
namespace {

constexpr Index largest_side = (1 << 30) - 1;

constexpr std::array next_corner{1, 2, 0, 1};

void require_room_for(std::size_t triangle_count) {
  if (3 * triangle_count > largest_side) {
    throw std::length_error("the mesh has too many triangles for intrinsic flips");
  }
}

/// What the triangle inequality has to spare at the corner between sides `b` and `c`.
double slack(double facing, double b, double c) {
  return std::max(std::min(b, c) + (std::max(b, c) - facing), 0.0);
}

/// The squared sine and cosine of half a corner's angle, both times 4 x the two sides beside it.
/// Being products of slacks, they keep their digits where the law of cosines loses them.
struct HalfAngle {
  HalfAngle(const std::array<double, 3>& lengths, int k) {
    const double a = lengths[k];
    const double b = lengths[next_corner[k]];
    const double c = lengths[next_corner[k + 1]];
    sine = slack(b, c, a) * slack(c, a, b);
    cosine = slack(a, b, c) * (lengths[0] + lengths[1] + lengths[2]);
  }

  double sine = 0;
  double cosine = 0;
};

/// A quick test that settles most edges: the two cosines add to more than zero, beyond doubt.
bool is_clearly_delaunay(const std::array<double, 3>& here, int k,
                         const std::array<double, 3>& there, int l) {
  const double a = here[next_corner[k]];
  const double b = here[next_corner[k + 1]];
  const double c = there[next_corner[l]];
  const double d = there[next_corner[l + 1]];
  return (1 - 1e-9) * ((a * a + b * b) * c * d + (c * c + d * d) * a * b) >
         here[k] * here[k] * c * d + there[l] * there[l] * a * b;
}

/// The distance between the far ends of two sides `a` and `b` that enclose both angles.
double diagonal_length(double a, double b, const HalfAngle& first, const HalfAngle& second) {
  const double sine = std::sqrt(first.sine * second.cosine) + std::sqrt(first.cosine * second.sine);
  const double scale = (first.sine + first.cosine) * (second.sine + second.cosine);
  return std::sqrt((a - b) * (a - b) + 4 * a * b * (sine * sine / scale));
}

}  // namespace

std::array<double, 3> corner_slacks(const std::array<double, 3>& lengths) {
  const auto [a, b, c] = lengths;
  return {slack(a, b, c), slack(b, c, a), slack(c, a, b)};
}

double corner_cotangent(const std::array<double, 3>& lengths, int k) {
  const HalfAngle half(lengths, k);
  return (half.cosine - half.sine) / (2 * std::sqrt(half.sine * half.cosine));
}

GluedTriangles::GluedTriangles(IntrinsicTriangles triangles) : triangles_(std::move(triangles)) {
  require_room_for(triangles_.size());
  links_.reserve(3 * triangles_.capacity());
  links_.resize(3 * triangles_.size());
  parallel_for(links_.size(), [&](std::size_t side) { links_[side] = {}; });
}

GluedTriangles::Link GluedTriangles::make_link(Index side, bool aligned) {
  return side == no_index ? Link{} : Link{side & largest_side, aligned};
}

GluedTriangles::Link& GluedTriangles::link_to(Index side) {
  Link& first = links_[twin(side)];
  return first.side == side ? first : second_links_.at(twin(side));
}

void GluedTriangles::glue(Index a, Index b) {
  const bool aligned =
      triangles_[a / 3].vertices[(a + 1) % 3] == triangles_[b / 3].vertices[(b + 1) % 3];
  links_[a] = make_link(b, aligned);
  links_[b] = make_link(a, aligned);
}

void GluedTriangles::set_lengths(std::span<const std::array<double, 3>> lengths) {
  parallel_for(triangles_.size(), [&](std::size_t i) { triangles_[i].lengths = lengths[i]; });
  parallel_for(side_count(), [&](Index side) {
    if (const Index other = twin(side);
        other != no_index &&
        !are_alike(lengths[side / 3][side % 3], lengths[other / 3][other % 3])) {
      links_[side] = {};
    }
  });
}

Index GluedTriangles::double_triangle(Index triangle) {
  require_room_for(triangles_.size() + 1);
  const Index copy = count_of(triangles_);
  triangles_[triangle].share /= 2;
  triangles_.push_back(triangles_[triangle]);
  links_.resize(links_.size() + 3, Link{});
  for (int k = 0; k < 3; ++k) {
    const Index side = 3 * triangle + k;
    const Index copy_side = 3 * copy + k;
    const Link link = links_[side];
    if (link.side == no_index) {
      continue;
    }
    if (link.side / 3 == triangle) {
      links_[copy_side] = make_link(3 * copy + link.side % 3, link.aligned);
    } else if (is_doubled(link.side / 3)) {
      const Link second = second_links_.extract(side).mapped();
      links_[copy_side] = second;
      links_[second.side] = make_link(copy_side, second.aligned);
    } else {
      links_[copy_side] = link;
      second_links_[link.side] = make_link(copy_side, link.aligned);
    }
  }
  return copy;
}

bool GluedTriangles::needs_flip(Index side, double margin) const {
  const Index other = twin(side);
  if (other == no_index || other / 3 == side / 3 ||
      is_clearly_delaunay(triangles_[side / 3].lengths, side % 3, triangles_[other / 3].lengths,
                          other % 3)) {
    return false;
  }
  // Two angles exceed pi when the tangents of their halves multiply to more than one.
  const HalfAngle here(triangles_[side / 3].lengths, side % 3);
  const HalfAngle there(triangles_[other / 3].lengths, other % 3);
  return here.sine * there.sine > (1 + 2 * margin) * here.cosine * there.cosine;
}

void GluedTriangles::flip(Index side) {
  // Triangles (r, p, q) and (s, q, p) become (p, s, r) and (q, r, s). Corners are named by the
  // sides that face them.
  const Index other = twin(side);
  const bool aligned = links_[side].aligned;
  const auto vertex = [&](Index at) { return triangles_[at / 3].vertices[at % 3]; };
  const auto length = [&](Index at) { return triangles_[at / 3].lengths[at % 3]; };
  const Index qr = turned(side, 1);
  const Index rp = turned(side, 2);
  const Index ps = turned(other, aligned ? 2 : 1);
  const Index sq = turned(other, aligned ? 1 : 2);

  IntrinsicTriangle& first = triangles_[side / 3];
  IntrinsicTriangle& second = triangles_[other / 3];
  const double diagonal = diagonal_length(length(rp), length(ps), HalfAngle(first.lengths, qr % 3),
                                          HalfAngle(second.lengths, sq % 3));
  const IntrinsicTriangle at_p{
      {vertex(qr), vertex(other), vertex(side)}, {diagonal, length(rp), length(ps)}, first.share};
  const IntrinsicTriangle at_q{
      {vertex(rp), vertex(side), vertex(other)}, {diagonal, length(sq), length(qr)}, first.share};
  first = at_p;
  second = at_q;

  const Index first_side = side - side % 3;
  const Index second_side = other - other % 3;
  const std::array from{rp, ps, sq, qr};
  const std::array to{first_side + 1, first_side + 2, second_side + 1, second_side + 2};
  const std::array reversed{false, aligned, aligned, false};
  std::array<Link, 4> moved{};
  std::array<Link*, 4> leading_back{};
  for (int i = 0; i < 4; ++i) {
    const Link link = links_[from[i]];
    // Two of the four may be glued to each other.
    const auto j = std::ranges::find(from, Index{link.side}) - from.begin();
    if (j < 4) {
      moved[i] = make_link(to[j], link.aligned != (reversed[i] != reversed[j]));
    } else if (link.side != no_index) {
      moved[i] = make_link(link.side, link.aligned != reversed[i]);
      leading_back[i] = &link_to(from[i]);
    }
  }
  for (int i = 0; i < 4; ++i) {
    links_[to[i]] = moved[i];
    if (leading_back[i] != nullptr) {
      *leading_back[i] = make_link(to[i], moved[i].aligned);
    }
  }
  links_[first_side] = make_link(second_side, false);
  links_[second_side] = make_link(first_side, false);
}

}  // namespace surfheat
