#pragma once

#include <string>
#include <vector>

#include "bench/jobs/models.hpp"
#include "bench/surfaces.hpp"
#include "sim/model/problem.hpp"

namespace surfheat::bench {

enum class JobSurface { sheet, small_sheet, organ, lattice, lumpy_ball };

/// A whole run, as users bring it. Its surface is in millimetres.
struct Job {
  std::string name;
  JobSurface surface;
  Model model;
  /// A formula of place.
  std::string initial;
  double end;
  /// How many times as fast as the baseline a GPU should step it, and in how many seconds at most.
  /// Zero sets no target.
  double speed_up = 0;
  double seconds = 0;
};

const std::vector<Job>& all_jobs();

/// At the job's own size, or with about `vertices` if that is not zero.
Specimen surface_for(const Job& job, double vertices, Surfaces& surfaces);

/// What a config would say of it.
Problem problem_of(const Job& job);

/// In mm^2/s: of the field, or for each unit of conductivity in a potential; and the greatest.
struct Diffusivities {
  double of_matrix;
  double greatest;
};
Diffusivities diffusivities_of(Model model);

}  // namespace surfheat::bench
