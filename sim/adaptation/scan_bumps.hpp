#pragma once

#include <vector>

#include "mesh/repair/edge_rings.hpp"

namespace surfheat {

/// For each vertex, the share of the drop across a triangle that the roughness of a scanned surface
/// accounts for. Empty for any other surface. `angles` has the one that faces each side, and
/// `areas` each vertex's share of the whole surface, of which the triangles may be a sample.
std::vector<double> scan_bumps(const std::vector<Triangle>& triangles, const EdgeRings& rings,
                               const RawVector<double>& angles, const std::vector<double>& areas);

std::vector<double> scan_bumps(const TriangleMesh& mesh);

}  // namespace surfheat
