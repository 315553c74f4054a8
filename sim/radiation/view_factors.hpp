#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"
#include "kernels/device.hpp"
#include "sim/domain.hpp"

namespace surfheat {

/// The shares of the diffuse radiation that leaves each region and first meets each other one, on
/// either side.
struct ViewFactors {
  struct Row {
    std::string from;
    /// By `regions`. They may overlap, or leave faces out.
    std::vector<double> factors;
    double surroundings = 0;
  };

  /// The problem's that have faces, or else just "all".
  std::vector<std::string> regions;
  /// For those that have a side which radiates, and from such sides alone.
  std::vector<Row> rows;
};

/// Throws SettingError if nothing radiates, or a side cannot be told.
ViewFactors find_view_factors(const Domain& domain, Problem problem, double mesh_tolerance,
                              const Device& device, Notices& notices);

}  // namespace surfheat
