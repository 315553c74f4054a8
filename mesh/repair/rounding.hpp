#pragma once

#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// How far apart two copies of one point may lie in this mesh, judged by the digits that its
/// coordinates use: float32, or text with 6 or 7 digits or decimals. It is never under a millionth
/// of the mesh's diagonal, nor over a thousandth.
double rounding_distance(const TriangleMesh& mesh);

}  // namespace surfheat
