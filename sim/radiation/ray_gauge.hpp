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
  /// Both must outlive it.
  RayGauge(HeatEquation& equation, const RadiantLoads& loads, std::vector<double> capacity_by_row);

  /// `temperatures` is `field` on the host. `time` is 0 for a steady state. It linearises the
  /// equation.
  void judge(double time, const Field& field, const Temperatures& temperatures, bool is_steady);

  /// As a share of `span`, in kelvin, or of the watts that pass.
  double share(double span) const;

  void serialize(StateArchive& archive);

 private:
  HeatEquation& equation_;
  const RadiantLoads& loads_;
  std::vector<double> capacity_;
  std::unique_ptr<LinearSolver> solver_;
  double kelvins_ = 0;

  double watts_ = 0;
  double throughput_ = 0;
};

}  // namespace surfheat
