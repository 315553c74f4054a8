#pragma once

#include <string>
#include <vector>

#include "bench/jobs/models.hpp"
#include "bench/surfaces.hpp"
#include "sim/model/problem.hpp"

namespace surfheat::bench {

enum class JobSurface { sheet, small_sheet, organ, lattice, lumpy_ball, patterned_ball, heart };

/// A whole run, as users bring it. Its surface is in millimetres.
struct Job {
  std::string name;
  JobSurface surface;
  Model model;
  /// For each field, a formula of place.
  std::vector<std::string> initial;
  double end;
  /// How many times as fast as the baseline a GPU should step it, and in how many seconds at most.
  /// Zero sets no target.
  double speed_up = 0;
  double seconds = 0;
  /// The same job without the enthalpy, which it should take at most three times as long as.
  std::string plain;
};

const std::vector<Job>& all_jobs();
const Job& job_named(const std::string& name);

/// At the job's own size, or with about `vertices` if that is not zero.
Specimen surface_for(const Job& job, double vertices, Surfaces& surfaces);

/// What a config would say of it, on a surface of so many vertices.
Problem problem_of(const Job& job, Index vertices);

/// In mm^2/s: of the field, or for each unit of conductivity in a potential; and the greatest.
struct Diffusivities {
  double of_matrix;
  double greatest;
  /// Beside them, a bound on the loads' own decay rates, in 1/s.
  double load_decay = 1;
};
Diffusivities diffusivities_of(Model model);

}  // namespace surfheat::bench
