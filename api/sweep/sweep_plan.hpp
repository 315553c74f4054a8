#pragma once

#include <filesystem>
#include <vector>

#include "api/overwriting.hpp"
#include "api/sweep/case_queue.hpp"
#include "api/sweep/case_runner.hpp"

namespace surfheat {

/// It tells what all cases have in common.
struct ValidCase {
  std::size_t index = 0;
  std::filesystem::path sweep_folder;
};

/// Throws BadInput for an unknown key, or if no case's config is valid.
ValidCase first_valid_case(const Cases& cases);

/// What reading every case's config, and with --resume its folder, has shown.
struct SweepPlan {
  std::filesystem::path folder;
  /// For each case: failed if its config is not valid, complete if it is kept, or else pending.
  std::vector<CaseResult> results;
  /// The pending ones, by geometry; and last those that were under way when a sweep died.
  std::vector<CaseQueue::Group> groups;
  /// Every file that a config names.
  InputRoles inputs;
};

/// Writes nothing. Throws BadInput for an unknown key.
SweepPlan plan_sweep(const Cases& cases, const std::filesystem::path& folder, Notices& notices);

}  // namespace surfheat
