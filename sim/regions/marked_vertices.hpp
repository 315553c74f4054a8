#pragma once

// A new vertex takes the label of the nearest old one. That suits a region's faces, whose outline
// lies midway between labels. But a fixed condition holds only the marked vertices and what lies
// between them, and must not grow by half an edge when the mesh is refined.

#include <string>

#include "mesh/bool_array.hpp"
#include "mesh/surface.hpp"
#include "sim/model/problem.hpp"

namespace surfheat::region {

/// Whether a value of `array` is one of `wanted`, in the array's own precision.
bool is_among(double value, const std::vector<double>& wanted, const DataArray& array);

/// The triangles whose corners are all marked, and the other edges whose ends are.
Group group_between(const TriangleMesh& mesh, const BoolArray& is_marked, std::string name);

/// Before the mesh changes: notes that group for each point array's region that is held fixed.
void note_fixed_vertices(Surface& surface, const Problem& problem);

/// Unmarks the vertices that the region with this key has gained since.
void unmark_gained_vertices(const Surface& surface, const std::string& key, BoolArray& is_marked);

}  // namespace surfheat::region
