#pragma once

#include <vector>

#include "mesh/refinement/editable_mesh.hpp"

namespace surfheat {

/// Splits edges until none is longer than the greater of the `sizes` at its ends. There is one size
/// for all vertices, or one for each. Borders are cut into equal pieces, and again where they face
/// an obtuse angle. The faces are filled with Delaunay triangles, by Rivara's bisection of longest
/// edges.
/// Rivara, "Algorithms for Refining Triangular Grids Suitable for Adaptive and Multigrid
/// Techniques", 1984.
void subdivide(EditableMesh& mesh, std::vector<double> sizes);

/// About how many triangles that would give.
double estimate_triangle_count(const EditableMesh& mesh, const std::vector<double>& sizes);

}  // namespace surfheat
