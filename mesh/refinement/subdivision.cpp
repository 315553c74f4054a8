#include "mesh/refinement/subdivision.hpp"

#include "core/parallel.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

/// The margin keeps the pieces within `size` when their ends are rounded.
double piece_count(double length, double size) {
  return length > size ? std::ceil(length / size * (1 + 1e-6)) : 1;
}

double size_along(const EditableMesh& mesh, const std::vector<double>& sizes, Index side) {
  return sizes.size() == 1
             ? sizes[0]
             : std::max(sizes[mesh.apex(turned(side, 1))], sizes[mesh.apex(turned(side, 2))]);
}

class Subdivider {
 public:
  Subdivider(EditableMesh& mesh, std::vector<double> sizes)
      : mesh_(mesh), sizes_(std::move(sizes)) {}

  void run() {
    for (Index side = 0; side < mesh_.side_count(); ++side) {
      if (mesh_.length(side) > size(side)) {
        mesh_.check_later(side);
      }
    }
    mesh_.restore_delaunay();
    split_from_long_to_short(true);
    split_from_long_to_short(false);
    // A few rounds settle all but the corners where borders meet at a sharp angle.
    for (int round = 0; round < 8 && split_under_obtuse_angles(); ++round) {
      split_from_long_to_short(false);
    }
  }

 private:
  double size(Index side) const { return size_along(mesh_, sizes_, side); }

  void split(Index side, double share) {
    if (sizes_.size() > 1) {
      const auto [from, to] = side_ends(mesh_.mesh().triangles, side);
      const double between = std::lerp(sizes_[from], sizes_[to], share);
      mesh_.split(side, share);
      sizes_.resize(mesh_.mesh().points.size(), between);
    } else {
      mesh_.split(side, share);
    }
    mesh_.restore_delaunay();
  }

  /// In sweeps, because an evenly shrinking mesh takes few flips.
  void split_from_long_to_short(bool only_borders) {
    const auto length_if_wanted = [&](Index side) {
      const bool counts = mesh_.next(side) <= side && (mesh_.is_border(side) || !only_borders);
      const double length = counts ? mesh_.length(side) : 0;
      return counts && length > size(side) ? length : 0;
    };
    const auto longer = [](double a, double b) { return std::max(a, b); };
    for (;;) {
      const double longest = parallel_reduce(mesh_.side_count(), 0.0, length_if_wanted, longer);
      if (longest == 0) {
        return;
      }
      for (Index side = 0; side < mesh_.side_count(); ++side) {
        while (length_if_wanted(side) > 0.7 * longest) {
          if (mesh_.is_border(side)) {
            const double pieces = piece_count(mesh_.length(side), size(side));
            split(side, std::floor(pieces / 2) / pieces);
          } else {
            split(locally_longest(side), 0.5);
          }
        }
      }
    }
  }

  /// An open edge, or a border within a plane, may carry a condition or part two materials, and
  /// then cannot be flipped. Splitting it under an obtuse corner makes two right angles, so that it
  /// keeps no negative weight. Returns whether any was split.
  bool split_under_obtuse_angles() {
    const Index sides_before = mesh_.side_count();
    const Index first_new = mesh_.faces().mesh.vertex_count();
    for (Index side = 0; side < mesh_.side_count(); ++side) {
      const Vec3 apex = mesh_.point(side);
      const Vec3 p = mesh_.point(turned(side, 1));
      const Vec3 q = mesh_.point(turned(side, 2));
      // With sizes of their own, parts that need no refining stay as they are.
      const bool is_redrawn =
          sizes_.size() == 1 || std::ranges::max(mesh_.mesh().triangles[side / 3]) >= first_new;
      if (!mesh_.is_border(side) || !is_redrawn || !(cotangent_at(apex, p, q) < -1e-6)) {
        continue;
      }
      const Index twin = mesh_.next(side);
      const bool may_be_held =
          twin == side || (mesh_.next(twin) == side &&
                           Crease(p, q, apex, mesh_.point(twin)).is_within(mesh_.faces().rounding));
      const double share = dot(apex - p, q - p) / squared_norm(q - p);
      const Vec3 foot = p + share * (q - p);
      if (may_be_held &&
          std::min({norm(foot - p), norm(foot - q), norm(foot - apex)}) > size(side) / 16) {
        split(side, share);
      }
    }
    return mesh_.side_count() > sides_before;
  }

  /// Climbs to a border, or to an edge that is the longest of both its triangles. If such an edge
  /// is Delaunay, it faces no angle above 120 degrees, so its midpoint is clear of other vertices.
  Index locally_longest(Index side) const {
    while (!mesh_.is_border(side)) {
      const Index twin = mesh_.next(side);
      const Index longest = std::ranges::max(
          {side, turned(side, 1), turned(side, 2), turned(twin, 1), turned(twin, 2)}, {},
          [&](Index each) { return mesh_.length(each); });
      if (longest == side) {
        break;
      }
      side = longest;
    }
    return side;
  }

  EditableMesh& mesh_;
  std::vector<double> sizes_;
};

}  // namespace

void subdivide(EditableMesh& mesh, std::vector<double> sizes) {
  Subdivider(mesh, std::move(sizes)).run();
}

double estimate_triangle_count(const EditableMesh& mesh, const std::vector<double>& sizes) {
  // Halving leaves edges between half of the size and all of it.
  constexpr double per_square = 5;
  return parallel_sum(mesh.mesh().triangle_count(), [&](Index triangle) {
    double along_borders = 1;
    double density = 0;
    for (Index side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      const double size = size_along(mesh, sizes, side);
      along_borders += mesh.is_border(side) ? piece_count(mesh.length(side), size) - 1 : 0;
      density += mesh.length(side) > size ? per_square / size / size : 0;
    }
    return std::max(along_borders, density / 3 * triangle_area(mesh.mesh().corners(triangle)));
  });
}

}  // namespace surfheat
