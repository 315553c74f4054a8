#pragma once

#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// An icosahedron about the origin whose triangles are split in four `subdivisions` times, with
/// 10 * 4^subdivisions + 2 vertices on the sphere. It faces outward.
TriangleMesh make_sphere(int subdivisions, double radius = 1);

/// The rectangle from the origin to (width, height, 0), in right triangles that face +z. Vertices
/// run along x first.
TriangleMesh make_rectangle(double width, double height, int columns, int rows);

}  // namespace surfheat
