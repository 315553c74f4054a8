#pragma once

#include <array>
#include <vector>

#include "sim/assembly/materials.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// A weighted sum of a few unknowns' temperatures, whose weights add up to 0.
struct Difference {
  std::array<Index, 6> unknowns{};
  std::array<double, 6> weights{};

  double of(const Temperatures& temperatures) const {
    double sum = 0;
    for (std::size_t i = 1; i < unknowns.size(); ++i) {
      sum += weights[i] * (temperatures[unknowns[i]] - temperatures[unknowns[0]]);
    }
    return sum;
  }
};

/// Ties a point of a contact's first region to the point across from it.
struct ContactLink {
  /// From the first to the second: three corners of each.
  Difference difference;
  /// W/K. It is kept within a few times what the triangles there conduct, since more would lock
  /// meshes that do not match.
  double conductance = 0;
  /// The share of its resistance that this limit adds.
  double excess = 0;
};

struct PlacedContact {
  std::vector<ContactLink> links;
  /// In the geometry's unit, squared.
  double area = 0;
  /// The unknowns of a region of edges, which take their heat along a line.
  std::vector<Index> on_edges;

  /// Watts, from the first region to the second.
  double power(const Temperatures& temperatures) const;
};

/// `conductivities` has a typical one for each triangle. Throws SettingError for regions that do
/// not face each other within the gap, or that heat passes between already.
std::vector<PlacedContact> place_contacts(const Domain& domain, const Problem& problem,
                                          const TriangleValues& conductivities,
                                          const TriangleValues& thickness);

}  // namespace surfheat
