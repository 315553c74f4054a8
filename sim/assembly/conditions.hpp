#pragma once

#include <vector>

#include "kernels/physics/packed_physics.hpp"
#include "mesh/packing.hpp"
#include "sim/assembly/cells.hpp"
#include "sim/assembly/edge_changes.hpp"
#include "sim/assembly/footprint.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// W/(m^2 K^4)
inline constexpr double stefan_boltzmann = 5.670374419e-8;

/// The range of a temperature that the user gives.
ValueRange temperature_range(const Problem& problem);

Law law_of(ConditionType type);
ValueRange range_of(const Condition& condition, const Problem& problem);

/// A problem's conditions, placed on a domain.
class PlacedConditions {
 public:
  /// Throws SettingError for a region that has nothing for its condition to act on.
  /// `exposed` is for a solid: the share of each triangle that no other body covers. The
  /// conditions inside a solid are not placed here, and get no rows.
  PlacedConditions(const Domain& domain, const Problem& problem,
                   std::span<const double> exposed = {});

  /// For each unknown, the last condition that fixes it, or `no_index`.
  const std::vector<Index>& fixed_by() const { return fixed_by_; }

  /// Keeps the edges that heat crosses by a condition from being flipped away.
  void protect_edges(FlipRules& rules) const;
  /// The regions of the loads that cover only some of the triangles.
  std::vector<const Region*> partial_loads() const;
  /// Carries the fixed values out to their regions' outlines.
  void reach_outlines(const Buckets<Neighbour>& conductances, EdgeChanges& changes) const;

  /// Its measure is the area in m^2 that the load acts on, or its volume, or for a rate the
  /// capacity.
  Footprint footprint_of(std::size_t index, const TriangleMaterials& materials) const;

  /// `cells` is a triangulation that flips across none of their outlines, and that gave the
  /// capacities: so an even load warms every vertex alike, and has exactly its region's area.
  /// A solid has none. With `keeps_overlaps`, each fixed condition has all its region's vertices.
  /// `unresolved` gains the triangles that are too large for a formula, and `dependences` has each
  /// condition's value's, which packing may simplify.
  std::vector<PackedTerm> pack(const Cells* cells, bool keeps_overlaps,
                               const TriangleMaterials& materials, const Mirrored<double>& capacity,
                               const RowOrder& order, double mesh_tolerance, Schedule& schedule,
                               std::vector<Unresolved>& unresolved,
                               std::vector<TimeDependence>& dependences) const;

 private:
  void place_fixed(Index index, const Region& region);
  void require_exposed(const Condition& condition, const Region& region,
                       const std::string& key) const;
  void find_unresolved_fixed(std::size_t index, double end_time,
                             std::vector<Unresolved>& unresolved) const;

  const Domain& domain_;
  const Problem& problem_;
  std::span<const double> exposed_;
  std::vector<const Region*> regions_;
  std::vector<Index> fixed_by_;
};

}  // namespace surfheat
