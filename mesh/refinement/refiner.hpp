#pragma once

#include <optional>
#include <vector>

#include "core/buckets.hpp"
#include "mesh/refinement/editable_mesh.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Edits the mesh of a surface, and carries its arrays and groups along. The surface is cleaned as
/// by `clean_mesh`. Its sharp and open edges, its groups and the borders of its cell arrays stay.
class Refiner {
 public:
  /// `surface` must outlive it. `edge` and `sag` are as in Leeway. Throws BadInput if no triangle
  /// has area.
  Refiner(const Surface& surface, std::optional<double> join_tolerance, double edge, double sag);

  /// It starts with the surface's vertices. Of those that are joined, triangles use only the first,
  /// unless their point arrays differ: then the seam stays.
  EditableMesh& mesh() { return *mesh_; }
  /// For each of the surface's vertices, the one that triangles use in its place.
  const std::vector<Index>& stand_ins() const { return stand_ins_; }

  /// As it is now, and welded. The surface's vertices come first, in their order. New ones take
  /// their values from the triangle that they lie in: linearly, or from its nearest corner in an
  /// integer array.
  Surface surface() const;

 private:
  const Surface& surface_;
  std::vector<Index> stand_ins_;
  /// For each facet, the surface's triangles that it stands for: several where sheets coincide.
  Buckets<Index> sheets_;
  /// With their edges on the facets.
  std::vector<Group> groups_;
  std::optional<EditableMesh> mesh_;
};

}  // namespace surfheat
