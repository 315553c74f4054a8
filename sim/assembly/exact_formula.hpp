#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/physics/curve.hpp"
#include "sim/assembly/footprint.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// How a load's values at its vertices are to stand for it.
struct LoadSites {
  const Footprint& footprint;
  /// For each site, its part of the footprint's measure. If there are any, the sum of weight times
  /// value is made the formula's true integral.
  std::span<const double> weights;
  double mesh_tolerance;
  /// Gains the triangles that are too large for the formula.
  std::vector<Unresolved>& unresolved;
  /// Becomes that of a formula which is followed through snapshots.
  TimeDependence& dependence;
};

/// A formula with stand-ins, as `build::stand_in` makes them.
struct ExactFormula {
  Bytecode code;
  /// Each has a number for each site.
  std::vector<RawVector<double>> lists{};
  Curve curve{};
};

/// The formula as the vertices `sites` are to take it. On a fold, it is the mean over the faces
/// that meet there. For a load, each part of place that it is linear in becomes a local mean where
/// the vertices would miss something; `load` is null for any other value.
ExactFormula exact_formula(const Bytecode& code, const Domain& domain, std::span<const Index> sites,
                           const LoadSites* load, Schedule& schedule, const std::string& key);

/// The mean of a formula of place around each site.
using LocalMeans = std::function<RawVector<double>(const Quadrature& formula)>;

/// A load in a solid, with `means` for each part of place that it is linear in.
ExactFormula averaged_formula(const Bytecode& code, const Domain& domain, const LocalMeans& means,
                              Schedule& schedule, const std::string& key);

}  // namespace surfheat
