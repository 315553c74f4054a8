#pragma once

#include <optional>
#include <vector>

#include "mesh/bool_array.hpp"
#include "mesh/triangle_mesh.hpp"
#include "sim/formulas/quadrature.hpp"

namespace surfheat {

/// The part of a triangle, or of an edge, that lies in a region.
struct RegionPart {
  Index triangle = 0;
  /// Of position and normal: 1 on the part, and 0 off it.
  Bytecode condition;
  /// The triangle's, if the condition reads it.
  Vec3 normal;
  /// Of the condition.
  TriangleIntegral cover;

  /// Where the outline lies between a point inside and one outside, as a share of the way. None if
  /// they are not so.
  std::optional<double> crossing(const Vec3& inside, const Vec3& outside) const;
};

struct RegionEdge {
  /// The lower one first.
  Edge vertices{};
  /// One that has the edge.
  Index triangle = 0;
  /// The shares of its length that its ends stand for. Less than a half if the outline crosses it.
  std::array<double, 2> shares{0.5, 0.5};
  /// Empty unless it does.
  Bytecode condition{};
};

/// A part of a clean mesh. Each list is sorted, and has no item twice.
struct Region {
  /// What `fixed` takes. A region given by a shape or a condition has the vertices that satisfy it
  /// themselves, so it may have vertices and no area.
  std::vector<Index> vertices;
  /// By centroid.
  std::vector<Index> triangles;
  /// Of a region of edges. The ends of the whole ones are among `vertices`.
  std::vector<RegionEdge> edges{};
  /// Of the triangles that its outline crosses, which may or may not be among `triangles`.
  std::vector<RegionPart> parts{};
  /// As in Members.
  bool is_sampled = false;

  bool has_area() const { return !triangles.empty() || !parts.empty(); }
  /// Null unless the outline crosses the triangle.
  const RegionPart* part_of(Index triangle) const;
  /// Marks those that lie wholly in it.
  BoolArray whole_triangles(const TriangleMesh& mesh) const;

  /// Of its edges.
  double length(const TriangleMesh& mesh) const;
};

}  // namespace surfheat
