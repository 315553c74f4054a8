#pragma once

#include "mesh/triangle_mesh.hpp"
#include "sim/formulas/tree.hpp"
#include "sim/model/region.hpp"

namespace surfheat::region {

/// As a share of the mesh's size: what is thinner is taken for a margin, and has no area.
inline constexpr double thinnest_region = 2e-5;

/// How far outside a sphere or a box a point may lie and still count as on its border: float32
/// rounding at the size of the coordinates, but always far less than a typical edge.
double border_slack(const TriangleMesh& mesh);

inline bool contains(const Sphere& sphere, const Vec3& point, double slack) {
  return norm(point - sphere.centre) <= sphere.radius + slack;
}

inline bool contains(const Box& box, const Vec3& point, double slack) {
  const auto within = [&](int axis) {
    return point[axis] >= box.min[axis] - slack && point[axis] <= box.max[axis] + slack;
  };
  return within(0) && within(1) && within(2);
}

/// The same, as formulas.
Bytecode condition_of(const Sphere& sphere);
Bytecode condition_of(const Box& box, const TriangleMesh& mesh, double slack);

double distance_to(const TriangleMesh& mesh, const Vec3& point);

/// Whether the box meets the bounds of some triangle.
bool reaches(const TriangleMesh& mesh, const Box& box);

/// The side of a mesh's triangles, if they were all alike. `mesh` has triangles.
double typical_edge(const TriangleMesh& mesh);

}  // namespace surfheat::region
