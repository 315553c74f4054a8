#pragma once

#include <vector>

#include "core/raw_vector.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/shells.hpp"

namespace surfheat {

/// A mesh as rays meet it: coincident sheets count once, and each triangle's normal points out of
/// its front.
struct Sheets {
  explicit Sheets(const CleanMesh& clean);

  /// For each triangle of `other`, which is the clean mesh or a refinement of it, the face that its
  /// winding points out of.
  RawVector<Index> faces_under(const TriangleMesh& other, bool is_the_clean_mesh) const;

  TriangleMesh mesh;
  /// For each triangle of the clean mesh.
  std::vector<Index> triangle_of;
  Shells shells;
  /// Triangles that no crease or junction parts. Irradiation may jump between charts.
  RawVector<Index> chart_of_triangle;
  Index chart_count = 0;
};

/// Whether all of the mesh lies in one plane.
bool is_flat(const TriangleMesh& mesh);
/// Whether it is the whole skin of one convex body.
bool is_convex(const TriangleMesh& mesh);

}  // namespace surfheat
