#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "bench/jobs/job_list.hpp"
#include "bench/result.hpp"
#include "kernels/device.hpp"
#include "mesh/packing.hpp"
#include "sim/domain.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat::bench {

/// A job on its surface, with the start and the loads taken at the vertices, so that surfheat
/// solves its baselines' very equations.
class JobRun {
 public:
  /// `surface` must outlive it.
  JobRun(const Job& job, const Surface& surface);

  /// As `surfheat run` does. Its time is that of the steps, and on a GPU the median of three. After
  /// the start, each of `frames` gets the fields `names` one after another, by row.
  Timing simulate(const Device& device, const std::vector<std::string>& names,
                  std::vector<std::vector<double>>& frames) const;
  /// Of the temperature, or of the species.
  std::vector<std::string> field_names() const;

  Problem problem;
  SolverSettings settings{.mesh_tolerance = HUGE_VAL};
  Notices unheard;
  const Domain domain;
  /// Of the baselines' rows: among the surface's vertices, and among the domain's unknowns.
  RowOrder order;
  RowOrder unknown_order;
  /// Each field's, by row.
  std::vector<double> start;
};

}  // namespace surfheat::bench
