#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "app/sweep/sweep_plan.hpp"
#include "io/result/folder_lock.hpp"

namespace surfheat {

/// Makes the folder, and keeps other sweeps out of it. With --check it does neither, and returns
/// null. Throws InputError if the folder cannot be written in, or is in use.
std::unique_ptr<FolderLock> claim_folder(const std::filesystem::path& folder,
                                         const SweepOptions& options);

/// The folder of a sweep, before its first case.
class SweepFolder {
 public:
  /// Writes nothing. Throws InputError if another file has the table's name, or if an input is part
  /// of a result that would be replaced.
  SweepFolder(const Cases& cases, const SweepPlan& plan, Notices& notices);

  /// Removes each earlier result that the sweep replaces. None can then pass
  /// for this sweep's, however it ends. Other files stay.
  void clear() const;

 private:
  void refuse_to_replace(const std::filesystem::path& input) const;

  std::filesystem::path folder_;
  /// The names of cases' folders.
  std::set<std::string> replaced_;
};

}  // namespace surfheat
