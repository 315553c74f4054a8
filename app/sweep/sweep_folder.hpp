#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "app/sweep/sweep_plan.hpp"

namespace surfheat {

/// The folder of a sweep, before its first case.
class SweepFolder {
 public:
  /// Writes nothing. Throws InputError if the folder cannot be written in, if another file has the
  /// table's name, or if an input is part of a result that would be replaced.
  SweepFolder(const Cases& cases, const SweepPlan& plan, Notices& notices);

  /// Makes the folder, and removes each earlier result that the sweep replaces. None can then pass
  /// for this sweep's, however it ends. Other files stay.
  void clear() const;

 private:
  void refuse_to_replace(const std::filesystem::path& input) const;

  std::filesystem::path folder_;
  /// The names of cases' folders.
  std::set<std::string> replaced_;
};

}  // namespace surfheat
