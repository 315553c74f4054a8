#pragma once

#include <memory>

#include "sim/heat_equation.hpp"
#include "sim/radiation/radiant_loads.hpp"

namespace surfheat {

/// Follows the error from the patches and their rays through a run. A second exchange has half the
/// patches and a quarter of the rays, and so about twice the error. What it would absorb more is
/// solved for the temperatures that it would change.
class RayGauge {
 public:
  /// The first two must outlive it. `closeness` is as in RadiationPatches.
  RayGauge(HeatEquation& equation, const RadiantLoads& loads, std::vector<double> capacity_by_row,
           double closeness);

  /// `temperatures` is `field` on the host. `time` is 0 for a steady state. It linearises the
  /// equation.
  void judge(double time, const Field& field, const Temperatures& temperatures, bool is_steady);

  /// As a share of `span`, in kelvin, or of a condition's own watts.
  double share(double span) const;

  /// The greatest error so far at a row.
  double kelvins_at(Index row) const { return kelvins_[row]; }

  void serialize(StateArchive& archive);

 private:
  HeatEquation& equation_;
  const RadiantLoads& loads_;
  std::vector<double> capacity_;
  /// Of the difference between the two exchanges.
  double own_share_;
  std::unique_ptr<LinearSolver> solver_;
  std::vector<double> kelvins_;

  /// By condition: the error, and what that is judged by.
  std::vector<double> watts_;
  std::vector<double> scales_;
};

}  // namespace surfheat
