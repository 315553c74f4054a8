#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/errors.hpp"
#include "mesh/solid/cut_cells.hpp"
#include "mesh/solid/interpolation.hpp"
#include "mesh/solid/voxel_solid.hpp"
#include "sim/domain.hpp"
#include "sim/solid/touching.hpp"
#include "sim/solid/volume_shape.hpp"

namespace surfheat {

/// The cells that a region has any of.
struct CellRegion {
  const VolumeShape* shape = nullptr;
  /// Rising, with the share of each.
  RawVector<Index> cells;
  RawVector<float> shares;
  /// Those that its outline may cross, whether it has any of them or not.
  std::vector<Index> crossed;
  /// In the geometry's unit, cubed.
  double volume = 0;
};

/// A solid as the solver sees it: the cells within a domain's surface, and its regions there.
class SolidDomain {
 public:
  /// With a `tree`, the surface cuts that into cells. Without, they are the voxels of `voxels`,
  /// which is null for a mesh. `rounding` is that of the file's coordinates. The first two must
  /// outlive it. Throws SettingError.
  SolidDomain(const Domain& domain, const Problem& problem, std::optional<CellTree> tree,
              std::shared_ptr<const VoxelSolid> voxels, double rounding);

  const Domain& domain() const { return domain_; }
  const SolidCells& cells() const { return *cells_; }
  const std::shared_ptr<SolidCells>& shared_cells() const { return cells_; }
  /// Only where the cells are no voxels, as is the next.
  const Cuts& cuts() const { return cuts_; }
  const Touching& touching() const { return touching_; }
  const VoxelSolid& voxels() const { return *voxels_; }
  const SolidLocator& locator() const { return locator_; }
  const std::vector<Index>& body_of_triangle() const { return body_of_triangle_; }
  Index body_count() const { return body_count_; }

  Index site_of(Index cell) const { return domain_.mesh().vertex_count() + cell; }
  /// Where a point of a cell takes its regions from. A mask's surface strays from its voxels, and
  /// what lies between goes with the nearest of them.
  Vec3 point_for_regions(const Vec3& point) const;

  /// Null for a region that selects by normals or by edges, and so has no volume.
  const VolumeShape* shape(const std::string& name) const;
  /// It may be empty. The first call for a name works it out, and must be the only one at the time.
  const CellRegion& region(const std::string& name) const;
  /// The same, but throws SettingError, for `key`, if it is empty.
  const CellRegion& region(const std::string& name, const std::string& key) const;

  /// Cells that follow each other lie close together, in runs of this many.
  static constexpr Index cells_in_a_run = 256;
  Index run_count() const { return count_of(runs_); }
  LatticeBox box_of_run(Index run) const { return {cells_->tree, runs_[run]}; }

  /// The cells for whose box `may_hold(box, body)`. That is first asked of whole runs of them, with
  /// `no_index` as the body.
  std::vector<Index> cells_where(
      const std::function<bool(const LatticeBox& box, Index body)>& may_hold) const;

 private:
  std::optional<VolumeShape> shape_of(const RegionDefinition& definition) const;
  std::optional<VolumeShape> shape_of_triangles(const RegionDefinition& definition) const;
  CellRegion find_cells(const VolumeShape& shape) const;
  RawVector<Cover> covers_of(const VolumeShape& shape) const;

  const Domain& domain_;
  const Problem& problem_;
  std::shared_ptr<const VoxelSolid> voxels_;
  std::vector<Index> body_of_triangle_;
  Index body_count_;
  std::shared_ptr<SolidCells> cells_ = std::make_shared<SolidCells>();
  SolidLocator locator_{*cells_, domain_.mesh(), body_of_triangle_};
  Cuts cuts_;
  Touching touching_;
  /// Around each run of cells, in the tree's places.
  RawVector<Bounds> runs_;
  mutable std::map<std::string, std::optional<VolumeShape>> shapes_;
  mutable std::map<std::string, CellRegion> regions_;
};

}  // namespace surfheat
