#pragma once

#include <vector>

#include "mesh/solid/overlaps.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

class SolidDomain;

/// Where a solid's bodies lie against each other. Each overlap stands twice, once from either side.
struct Touching {
  struct Touch : FaceOverlap {
    /// Among the problem's, or `no_index` where the bodies are simply bonded.
    Index contact = no_index;
    /// 1 if `triangle` is in the contact's first region, and else -1.
    double sign = 1;
  };

  /// By triangle, rising.
  std::vector<Touch> touches;
  /// For each triangle, the share that is in none of them. Empty if there are none.
  std::vector<double> exposed;
  /// By contact, in the geometry's unit, squared.
  std::vector<double> contact_areas;
};

/// Bonds the bodies that touch. Throws BadInput for those that overlap.
Touching find_touching(const SolidDomain& solid, const SurfaceSearch& search, double rounding);

/// Puts the problem's contacts in the place of bonds, and across their gaps. Throws SettingError
/// for regions that do not face each other.
void add_contacts(const SolidDomain& solid, const Problem& problem, const SurfaceSearch& search,
                  double rounding, Touching& touching);

}  // namespace surfheat
