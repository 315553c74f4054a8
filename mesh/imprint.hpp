#pragma once

#include <functional>
#include <vector>

#include "mesh/outline.hpp"

namespace surfheat {

/// Makes the outline of `inside` run along edges, in the triangles where it `matters`, and returns
/// each triangle's cover: `crossed` is left only where it does not matter. The outline is seen
/// where it separates the ends of an edge. It is met by sliding a vertex (`snap_to_outline`) or by
/// splitting the edge in all its triangles, so the mesh stays conforming and keeps its winding.
///
/// New vertices and triangles are appended. Point arrays are interpolated, integer ones by the
/// nearer end; cell arrays, groups and the covers of other outlines follow the triangles.
std::vector<Cover> imprint(OutlinedSurface& outlined, const InsideTest& inside,
                           const std::function<bool(Index triangle)>& matters);

}  // namespace surfheat
