#pragma once

#include <vector>

#include "io/mesh/gmsh_content.hpp"

namespace surfheat {

/// The surface that a Gmsh mesh stands for, and the elements that each piece of it comes from.
struct GmshFaces {
  std::vector<Triangle> triangles;
  /// For each triangle its surface element and the volume element behind it, or `no_index`.
  std::vector<Index> face_elements;
  std::vector<Index> volume_elements;
  std::vector<Edge> edges;
  std::vector<Index> line_elements;
};

/// The boundary of the volume elements, and the surface elements that are not inside them.
/// Second-order elements are split at their mid-side nodes.
///
/// `wanted` is empty, or flags elements. Those of a surface count even inside a volume, and if some
/// are of a volume, the boundary is that of those alone.
/// `bodies` is empty, or numbers the elements, and then each body has its own boundary.
GmshFaces find_faces(const GmshContent& content, const std::vector<bool>& wanted,
                     const std::vector<Index>& bodies, Notices& notices);

}  // namespace surfheat
