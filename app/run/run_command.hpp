#pragma once

#include <string>

#include "app/commands.hpp"
#include "app/run/run_geometry.hpp"
#include "sim/model/setting_error.hpp"

/// The steps of `run`, which a sweep takes for each of its cases.
namespace surfheat {

/// Those of --set, and then that of --backend.
std::vector<std::string> overrides_of(const RunOptions& options);

/// Applies --output, and has messages name the flags.
void apply_flags(const RunOptions& options, Config& config);

/// Runs `config` into its output folder, or with `check_only` stops before the first write.
/// Returns the plan. `cache` may be null. Bad input throws InputError, with its file and line.
std::string run_config(Config& config, bool check_only, PendingDevice& device, GeometryCache* cache,
                       Console& console);

/// Adds the file and line to a SettingError that `step` throws.
template <class Step>
auto placing_errors(const Config& config, const Step& step) {
  try {
    return step();
  } catch (const SettingError& error) {
    throw InputError(config.place_of(error.key()) + ": " + error.what());
  }
}

}  // namespace surfheat
