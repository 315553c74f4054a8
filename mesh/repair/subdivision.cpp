#include "mesh/repair/subdivision.hpp"

#include <numeric>

#include "kernels/parallel.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/flat_triangles.hpp"

namespace surfheat {
namespace {

/// The margin keeps the pieces within `max_edge` when their ends are rounded.
double piece_count(double length, double max_edge) {
  return length > max_edge ? std::ceil(length / max_edge * (1 + 1e-6)) : 1;
}

double cotangent_at(const Vec3& apex, const Vec3& a, const Vec3& b) {
  return dot(a - apex, b - apex) / norm(cross(a - apex, b - apex));
}

class Subdivider {
 public:
  Subdivider(const FlatRegions& regions, double max_edge)
      : max_edge_(max_edge),
        rounding_(regions.rounding),
        mesh_(regions.mesh),
        source_(mesh_.triangles.size()),
        next_(regions.rings.side_count()),
        is_border_(std::begin(regions.is_border), std::end(regions.is_border)) {
    std::iota(source_.begin(), source_.end(), 0);
    for (Index side = 0; side < side_count(); ++side) {
      next_[side] = regions.rings.next(side);
      if (length(side) > max_edge) {
        due_.push_back(side);
      }
    }
  }

  Subdivision run() && {
    flip_due_sides();
    split_from_long_to_short(true);
    split_from_long_to_short(false);
    // A few rounds settle all but the corners where borders meet at a sharp angle.
    for (int round = 0; round < 8 && split_under_obtuse_angles(); ++round) {
      split_from_long_to_short(false);
    }
    return {std::move(mesh_), std::move(splits_), std::move(source_)};
  }

 private:
  Index side_count() const { return count_of(next_); }
  /// The vertex that a side faces.
  Index& vertex(Index side) { return mesh_.triangles[side / 3][side % 3]; }
  const Vec3& point(Index side) const { return mesh_.points[mesh_.triangles[side / 3][side % 3]]; }
  double length(Index side) const { return norm(point(turned(side, 1)) - point(turned(side, 2))); }

  /// In sweeps, because an evenly shrinking mesh takes few flips.
  void split_from_long_to_short(bool borders) {
    const auto length_if_wanted = [&](Index side) {
      return is_border_[side] == borders && next_[side] <= side ? length(side) : 0;
    };
    const auto longer = [](double a, double b) { return std::max(a, b); };
    for (;;) {
      const double longest = parallel_reduce(side_count(), 0.0, length_if_wanted, longer);
      if (longest <= max_edge_) {
        return;
      }
      const double limit = std::max(max_edge_, 0.7 * longest);
      for (Index side = 0; side < side_count(); ++side) {
        while (length_if_wanted(side) > limit) {
          if (borders) {
            const double pieces = piece_count(length(side), max_edge_);
            split(side, std::floor(pieces / 2) / pieces);
          } else {
            split(locally_longest(side), 0.5);
          }
          flip_due_sides();
        }
      }
    }
  }

  /// An open edge, or a border within a plane, may carry a condition or part two materials, and
  /// then cannot be flipped. Splitting it under an obtuse corner makes two right angles, so that it
  /// keeps no negative weight. Returns whether any was split.
  bool split_under_obtuse_angles() {
    const Index triangles_before = mesh_.triangle_count();
    for (Index side = 0; side < side_count(); ++side) {
      const Vec3 apex = point(side);
      const Vec3 p = point(turned(side, 1));
      const Vec3 q = point(turned(side, 2));
      if (!is_border_[side] || !(cotangent_at(apex, p, q) < -1e-6)) {
        continue;
      }
      const Index twin = next_[side];
      const bool may_be_held =
          twin == side ||
          (next_[twin] == side && Crease(p, q, apex, point(twin)).is_within(rounding_));
      const double share = dot(apex - p, q - p) / squared_norm(q - p);
      const Vec3 foot = p + share * (q - p);
      if (may_be_held &&
          std::min({norm(foot - p), norm(foot - q), norm(foot - apex)}) > max_edge_ / 16) {
        split(side, share);
        flip_due_sides();
      }
    }
    return mesh_.triangle_count() > triangles_before;
  }

  /// Climbs to an edge that is the longest of both its triangles. If such an edge is Delaunay, it
  /// faces no angle above 120 degrees, so its midpoint is clear of other vertices. Borders are
  /// short by now, so it is none.
  Index locally_longest(Index side) const {
    for (;;) {
      const Index twin = next_[side];
      const Index longest = std::ranges::max(
          {side, turned(side, 1), turned(side, 2), turned(twin, 1), turned(twin, 2)}, {},
          [&](Index each) { return length(each); });
      if (longest == side) {
        return side;
      }
      side = longest;
    }
  }

  void link(Index a, Index b) {
    next_[a] = b;
    next_[b] = a;
    is_border_[a] = is_border_[b] = false;
  }

  /// `to` takes the place of `from` on its edge.
  void move_side(Index from, Index to) {
    Index before = from;
    while (next_[before] != from) {
      before = next_[before];
    }
    next_[before] = to;
    next_[to] = next_[from];
    is_border_[to] = is_border_[from];
  }

  /// One vertex for each side of a seam. `first` is the first split of this edge.
  Index vertex_on(Index side, const Vec3& at, std::size_t first) {
    const Edge parents = undirected(side_ends(mesh_.triangles, side));
    for (std::size_t i = first; i < splits_.size(); ++i) {
      if (splits_[i].parents == parents) {
        return mesh_.vertex_count() - static_cast<Index>(splits_.size() - i);
      }
    }
    splits_.push_back({parents, source_[side / 3]});
    mesh_.points.push_back(at);
    return mesh_.vertex_count() - 1;
  }

  /// Splits every triangle on the edge. Each keeps the half that touches the start of `first_side`.
  void split(Index first_side, double share) {
    const Vec3 start = point(turned(first_side, 1));
    const Vec3 at = start + share * (point(turned(first_side, 2)) - start);
    const std::size_t first_split = splits_.size();
    const Index first_new = mesh_.triangle_count();
    Index side = first_side;
    do {
      const Index middle = vertex_on(side, at, first_split);
      const int to_start = point(turned(side, 1)) == start ? 1 : 2;
      const int to_end = 3 - to_start;
      const Index copy = side_count() + side % 3;
      mesh_.triangles.push_back(mesh_.triangles[side / 3]);
      source_.push_back(source_[side / 3]);
      next_.resize(next_.size() + 3);
      is_border_.resize(next_.size(), is_border_[side]);
      vertex(turned(side, to_end)) = vertex(turned(copy, to_start)) = middle;
      move_side(turned(side, to_start), turned(copy, to_start));
      link(turned(side, to_start), turned(copy, to_end));
      due_.insert(due_.end(), {turned(side, to_end), turned(copy, to_start)});

      // The new halves form a ring like that of the old.
      side = next_[side];
      next_[copy] = (side == first_side ? 3 * first_new : side_count()) + side % 3;
    } while (side != first_side);
  }

  bool needs_flip(Index side) const {
    if (is_border_[side]) {
      return false;
    }
    const Vec3& r = point(side);
    const Vec3& p = point(turned(side, 1));
    const Vec3& q = point(turned(side, 2));
    const Vec3& s = point(next_[side]);
    // The margin leaves ties alone, and the second test keeps rounding from flipping an edge back.
    // A region may still hide a crease, where a sliver lay between two planes.
    const double before = cotangent_at(r, p, q) + cotangent_at(s, p, q);
    return before < -1e-6 && cotangent_at(p, r, s) + cotangent_at(q, r, s) > 0 &&
           !is_flat({r, p, s}) && !is_flat({s, q, r}) && Crease(p, q, r, s).is_within(rounding_);
  }

  void flip_due_sides() {
    while (!due_.empty()) {
      const Index side = due_.back();
      due_.pop_back();
      if (needs_flip(side)) {
        const Index twin = next_[side];
        vertex(turned(side, 2)) = vertex(twin);
        vertex(turned(twin, 2)) = vertex(side);
        move_side(turned(twin, 1), side);
        move_side(turned(side, 1), twin);
        link(turned(side, 1), turned(twin, 1));
        due_.insert(due_.end(), {side, turned(side, 2), twin, turned(twin, 2)});
      }
    }
  }

  double max_edge_;
  double rounding_;
  TriangleMesh mesh_;
  std::vector<Split> splits_;
  std::vector<Index> source_;
  /// The next side on the same edge, as in `EdgeRings` but in no order.
  std::vector<Index> next_;
  std::vector<bool> is_border_;
  /// Sides that may need a flip.
  std::vector<Index> due_;
};

}  // namespace

Subdivision subdivide(const FlatRegions& regions, double max_edge) {
  return Subdivider(regions, max_edge).run();
}

double estimate_triangle_count(const FlatRegions& regions, double max_edge) {
  // Halving leaves edges between half of `max_edge` and all of it.
  constexpr double per_square = 5;
  return parallel_sum(regions.mesh.triangle_count(), [&](Index triangle) {
    const auto corners = regions.mesh.corners(triangle);
    const std::array lengths = side_lengths(corners);
    double along_borders = 1;
    for (int k = 0; k < 3; ++k) {
      along_borders +=
          regions.is_border[3 * triangle + k] ? piece_count(lengths[k], max_edge) - 1 : 0;
    }
    return std::max(along_borders, per_square * triangle_area(corners) / max_edge / max_edge);
  });
}

}  // namespace surfheat
