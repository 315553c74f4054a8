#pragma once

#include <map>
#include <vector>

#include "mesh/cotangent.hpp"
#include "sim/assembly/contacts.hpp"

namespace surfheat {

/// What conduction has beside the cells' own conductances, by pair of unknowns, the lower first.
class EdgeChanges {
 public:
  struct Change {
    double factor = 1;
    /// W/K
    double added = 0;
  };

  /// An edge from a fixed vertex reaches the region's temperature at its outline, and so conducts
  /// as a shorter one: the symmetric form of Shortley and Weller's method, by Gibou and others.
  void shorten_at_outline(const TriangleMesh& mesh, const Buckets<Neighbour>& conductances,
                          const Region& region, const std::vector<Index>& fixed_by,
                          Index condition);
  void add(const PlacedContact& contact);

  void apply(Buckets<Neighbour>& conductances) const;

  /// Null for an edge that is as the cells have it.
  const Change* find(Index a, Index b) const;
  const std::map<Edge, Change>& all() const { return changes_; }

 private:
  std::map<Edge, Change> changes_;
};

}  // namespace surfheat
