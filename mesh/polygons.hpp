#pragma once

#include <array>
#include <span>
#include <vector>

#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Appends the n - 2 triangles that cover a polygon of n corners, wound as it is; none if n < 3.
/// The polygon may be concave or not quite flat. It is fanned from its first corner, as most tools
/// do, wherever that covers it once. Its indices must be valid.
void triangulate_polygon(std::span<const Vec3> points, std::span<const Index> polygon,
                         std::vector<Triangle>& triangles);

/// Appends a strip's triangles, all wound as its first. Those that repeat a vertex only turn or
/// join strips, and are left out.
void triangulate_strip(std::span<const Index> strip, std::vector<Triangle>& triangles);

enum class ElementShape { tetrahedron, pyramid, wedge, hexahedron };

int corner_count(ElementShape shape);

/// A solid element. Its corners go round the base, then to the apex or round the top in the same
/// order, as in VTK and Gmsh. Either sense of rotation will do.
struct VolumeCell {
  ElementShape shape = ElementShape::tetrahedron;
  std::array<Index, 8> corners{};
};

struct VolumeBoundary {
  std::vector<Triangle> triangles;
  /// For each triangle, the cell that it bounds.
  std::vector<Index> cells;
};

/// The faces that belong to one cell only, facing outward, in the order of the cells. The cells'
/// indices must be valid.
VolumeBoundary volume_boundary(std::span<const Vec3> points, std::span<const VolumeCell> cells);

}  // namespace surfheat
