#pragma once

#include <vector>

#include "kernels/physics/packed_physics.hpp"
#include "mesh/packing.hpp"
#include "sim/assembly/cells.hpp"
#include "sim/assembly/materials.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// The range of a temperature that the user gives.
ValueRange temperature_range(const Problem& problem);

/// A problem's conditions, placed on a domain.
class PlacedConditions {
 public:
  /// Throws SettingError for a region that has nothing for its condition to act on.
  PlacedConditions(const Domain& domain, const Problem& problem);

  /// For each unknown, the last condition that fixes it, or `no_index`.
  const std::vector<Index>& fixed_by() const { return fixed_by_; }

  /// Keeps the edges that heat crosses by a condition from being flipped away.
  void protect_edges(FlipRules& rules) const;
  /// The regions of the loads that cover only some of the triangles.
  std::vector<const Region*> partial_loads() const;

  /// `cells` is a triangulation that flips across none of their outlines, and that gave the
  /// capacities: so an even load warms every vertex alike, and has exactly its region's area.
  std::vector<PackedTerm> pack(const Cells& cells, const TriangleMaterials& materials,
                               const std::vector<double>& capacity, const RowOrder& order,
                               Schedule& schedule) const;

 private:
  /// At each unknown, the area in m^2 that a load acts on, or for a rate the capacity.
  RawVector<double> load_weights(std::size_t index, const Cells& cells,
                                 const TriangleMaterials& materials) const;

  const Domain& domain_;
  const Problem& problem_;
  std::vector<const Region*> regions_;
  std::vector<Index> fixed_by_;
};

}  // namespace surfheat
