#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat {

/// A point of a mesh: the first of `vertices`, moved by `shares` of the way to the other two.
struct Place {
  Triangle vertices{};
  std::array<double, 2> shares{};

  static Place at(Index vertex) { return {{vertex, vertex, vertex}, {0, 0}}; }
  static Place along(const Edge& edge, double share) {
    return {{edge[0], edge[1], edge[1]}, {share, 0}};
  }
  static Place centroid_of(const Triangle& triangle) { return {triangle, {1.0 / 3, 1.0 / 3}}; }

  /// Interpolates `value_at(vertex)`. A value that the vertices share comes out exactly.
  template <class ValueAt>
  auto blend(const ValueAt& value_at) const {
    const auto first = value_at(vertices[0]);
    return first + shares[0] * (value_at(vertices[1]) - first) +
           shares[1] * (value_at(vertices[2]) - first);
  }
  Vec3 position(const TriangleMesh& mesh) const {
    return blend([&](Index vertex) { return mesh.points[vertex]; });
  }
};

/// Whether a place is inside an outline. With `exactly`, the test makes no allowance for rounded
/// coordinates: the outline itself is being sought. Threads call it at once.
using InsideTest = std::function<bool(const Place& place, bool exactly)>;

/// How a triangle lies to an outline. The order makes "and" the least and "or" the greatest.
enum class Cover : std::uint8_t { outside, crossed, inside };

/// A surface with a clean mesh, and how its triangles lie to some outlines.
struct OutlinedSurface {
  Surface surface;
  /// For each outline, a cover a triangle, or nothing if they are not known or no longer needed.
  std::vector<std::vector<Cover>> covers;
  /// Vertices that must not slide. Those past its end may.
  std::vector<bool> pinned;
  /// An outline that passes a vertex by less than this share of an edge is not cut there.
  double negligible_share = 1e-3;
};

/// Where an outline crosses an edge, as a share of the way from its first end.
struct Crossing {
  Edge edge{};
  double share = 0;
};

}  // namespace surfheat
