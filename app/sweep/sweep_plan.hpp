#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "app/sweep/case_queue.hpp"
#include "app/sweep/case_runner.hpp"

namespace surfheat {

/// What reading every case's config, and with --resume its folder, has shown.
struct SweepPlan {
  std::filesystem::path folder;
  /// A case whose config is valid.
  std::size_t sample = 0;
  /// For each case: failed if its config is not valid, complete if it is kept, or else pending.
  std::vector<CaseResult> results;
  /// The pending ones, by geometry.
  std::vector<CaseQueue::Group> groups;
  /// Every file that a config names.
  std::set<std::string> inputs;
};

/// Writes nothing. Throws InputError for an unknown key, or if no case is valid.
SweepPlan plan_sweep(const Cases& cases, Notices& notices);

}  // namespace surfheat
