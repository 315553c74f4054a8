#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "mesh/refinement/refiner.hpp"
#include "sim/domain.hpp"
#include "sim/regions/features.hpp"
#include "sim/solid/solid_domain.hpp"

namespace surfheat {

class Scene;

/// What a solid's cells start from. The first two may be empty.
struct SolidStart {
  std::shared_ptr<const VoxelSolid> voxels;
  /// That of an earlier run, whose surface is the given one.
  std::optional<CellTree> tree;
  /// Of the file's coordinates: bodies this close touch.
  double rounding = 0;
};

/// The surface that a run computes on, with its domain: the given one, until it is refined. A
/// solid has its cells too, and unless they are voxels, a surface as fine as they are.
class WorkingMesh {
 public:
  /// The first two must outlive it. `notices` and `memory` are for the given surface's domain.
  /// If that surface is an earlier run's, `original` is the one that it was given.
  WorkingMesh(Surface& given, const Problem& problem, std::optional<double> join_tolerance,
              double mesh_tolerance, Notices& notices, SetupMemory* memory, SolidStart start = {},
              const Surface* original = nullptr, DomainStart placing = {});

  Surface& surface() { return refined_ ? *refined_ : given_; }
  const Domain& domain() const { return *domain_; }
  /// Null for a shell.
  const SolidDomain* solid() const { return solid_ ? &*solid_ : nullptr; }
  Index given_vertices() const { return given_.mesh.vertex_count(); }
  /// Null unless a condition `looks_around`.
  Scene* scene() const { return scene_.get(); }
  bool is_refined() const { return refined_.has_value(); }

  /// About how many vertices it would have gained in all, after `refine(edges)`.
  double vertices_added_by(const std::vector<double>& edges);

  /// `edges` has the longest that each unknown may keep. Whatever refers to the surface or to the
  /// domain must be gone. Returns false if there is nothing to split: then nothing changes.
  bool refine(const std::vector<double>& edges);

  /// The same two for a solid, with the greatest width that each cell may keep. The first counts
  /// cells too.
  double unknowns_added_by(const std::vector<double>& widths);
  bool split(const std::vector<double>& widths);

 private:
  EditableMesh& editable();
  /// By the vertices of `editable()`.
  std::vector<double> sizes_for(std::vector<double> edges);
  /// Makes the domain anew, from `editable()`.
  void take_edits();
  /// Refines the surface for the tree, and cuts that into cells.
  void fill(CellTree tree);

  Surface& given_;
  const Problem& problem_;
  std::optional<double> join_tolerance_;
  double mesh_tolerance_;
  /// Of the given mesh's bounds.
  double size_ = 0;
  std::optional<Refiner> refiner_;
  std::optional<Surface> refined_;
  std::optional<Domain> domain_;
  std::shared_ptr<Scene> scene_;
  std::shared_ptr<const VoxelSolid> voxels_;
  double rounding_ = 0;
  std::optional<SolidDomain> solid_;
  Index first_cells_ = 0;
};

/// As a share of the mesh's size: no edge is made shorter.
inline constexpr double shortest_edge = 1e-5;

/// For each vertex, the edge that takes the triangles a step towards what they need. Steps keep the
/// refinement near what needs it. Empty if all are at the shortest edge already.
std::vector<double> edges_to_resolve(const TriangleMesh& mesh,
                                     const std::vector<Unresolved>& unresolved);

/// Refines the surface until `remove_regions` can cut the problem's openings to `mesh_tolerance`.
void resolve_openings(Surface& surface, const Problem& problem,
                      std::optional<double> join_tolerance, double mesh_tolerance);

}  // namespace surfheat
