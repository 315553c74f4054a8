#pragma once

#include <filesystem>
#include <memory>

#include "api/sweep/sweep_plan.hpp"
#include "io/result/folder_lock.hpp"

namespace surfheat {

/// Makes the folder, and keeps other sweeps out of it. For a check it does neither, and returns
/// null. Throws BadInput if the folder cannot be written in, or is in use.
std::unique_ptr<FolderLock> claim_folder(const std::filesystem::path& folder,
                                         const SweepOptions& options);

/// Throws BadInput unless the sweep may replace the table, and the results of its pending cases.
/// Each case does so itself, once it is set up. `sample` is a valid case.
void check_sweep_folder(const Cases& cases, std::size_t sample, const SweepPlan& plan,
                        Notices& notices);

/// Removes what a sweep left that was killed while it wrote the table.
void tidy_sweep_folder(const std::filesystem::path& folder);

}  // namespace surfheat
