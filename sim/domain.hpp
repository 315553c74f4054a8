#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "sim/regions/normals.hpp"
#include "sim/regions/selection.hpp"

namespace surfheat {

struct SetupMemory;

/// Where a domain tests whether its surface is clean.
struct DomainStart {
  Processor processor;
  /// Empty, or a GPU's copy of the surface's mesh.
  MirroredMesh mesh;
};

/// The surface as the solver sees it, with one unknown at each vertex of `mesh()`, its regions, and
/// the way back to the user's vertices. Several of those may share an unknown, and an unused one
/// has none. The unknowns need not be in the order of the vertices.
class Domain {
 public:
  /// `surface` has a unit, and must outlive the domain, with its mesh unchanged. Throws
  /// SettingError if it has no area, or if a region selects nothing. A `memory` is empty, or from
  /// the same mesh and tolerance. A surface that `is_clean` is taken as it is.
  Domain(const Surface& surface, const Problem& problem, std::optional<double> join_tolerance,
         Notices& notices, SetupMemory* memory = nullptr, bool is_clean = false,
         DomainStart start = {});

  const Surface& surface() const { return surface_; }
  const CleanMesh& clean() const { return *clean_; }
  /// It may outlive the surface. Domains with one memory give the very same.
  std::shared_ptr<const CleanMesh> shared_clean() const;
  const TriangleMesh& mesh() const { return clean_->mesh(); }
  /// Null unless runs share their set-up.
  SetupMemory* memory() const { return memory_; }
  /// In one unit of the coordinates.
  double metres() const { return metres_per(surface_.unit.value()); }

  /// The mesh on a processor, and its rings. Each is kept from its first call until it is released.
  const MeshView& placed(Processor processor) const;
  const EdgeRings& rings(Processor processor) const;
  void release_rings() const { rings_.reset(); }
  void release() const;

  /// Only if a formula of the problem reads them.
  const region::Normals& normals() const { return normals_.value(); }
  /// As from `bounds_of_runs`. The first call makes them, and must not come from within a loop.
  const RawVector<Bounds>& runs() const;
  /// The triangle, and those of other sheets that coincide with it.
  std::vector<Index> sheets_with(Index triangle) const;
  /// How many of the user's vertices an unknown has.
  Index multiplicity(Index unknown) const {
    return multiplicity_.empty() ? 1 : multiplicity_[unknown];
  }

  /// Null for a region that `geometry.remove` took away.
  const Region* find_region(const std::string& name) const;
  /// Throws SettingError, for `key`, if the region is gone or has no vertex.
  const Region& region(const std::string& name, const std::string& key) const;
  /// Throws SettingError, for `key`, that `region` has no triangle, and why that may be.
  [[noreturn]] void refuse_without_triangles(const std::string& name, const std::string& key) const;

  /// An amount at each unknown, such as its area, shared evenly among the user's vertices there.
  std::vector<double> share_among_vertices(const Mirrored<double>& amounts) const;
  /// At each unknown, the mean of its vertices' `component` in an array of `components` a vertex.
  std::vector<double> mean_at_unknowns(const std::vector<double>& by_vertex, int components = 1,
                                       int component = 0) const;

 private:
  std::string bounds_text() const;
  CleanMesh unknowns(std::optional<double> join_tolerance, DomainStart start, Notices& notices);
  bool needs_no_cleaning(Processor processor, MirroredMesh copy);

  const Surface& surface_;
  SetupMemory* memory_;
  mutable std::optional<PlacedMesh> placed_;
  mutable std::optional<EdgeRings> rings_;
  std::shared_ptr<const CleanMesh> clean_;
  /// Empty if each has one.
  std::vector<Index> multiplicity_;
  std::map<std::string, Region> regions_;
  /// From the first of some coincident triangles to the others.
  std::multimap<Index, Index> doubles_;
  std::optional<region::Normals> normals_;
  mutable std::once_flag making_runs_;
  mutable RawVector<Bounds> runs_;
};

}  // namespace surfheat
