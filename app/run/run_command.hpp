#pragma once

#include <string>

#include "app/commands.hpp"
#include "app/run/output_folder.hpp"
#include "pipeline/run_geometry.hpp"

/// The steps of `run`, which a sweep takes for each of its cases.
namespace surfheat {

/// Those of --set, and then that of --backend.
std::vector<std::string> overrides_of(const RunOptions& options);

/// Applies --output and --resume, and has messages name the flags.
void apply_flags(const RunOptions& options, Config& config);

/// Runs `config` into its output folder. Returns the plan, or nothing if the result to be resumed
/// is complete. `cache` may be null. Bad input throws InputError, with its file and line.
std::string run_config(Config& config, const RunMode& mode, PendingDevice& device,
                       GeometryCache* cache, Console& console);

}  // namespace surfheat
