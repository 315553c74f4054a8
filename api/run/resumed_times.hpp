#pragma once

#include <string>

#include "api/json.hpp"
#include "io/config/config.hpp"

// The part of a run's description that a later time.end may change, and what the parts share.

namespace surfheat {

/// Even frames lie at multiples of `grid_end` / `grid_frames`, which stay those of the first run.
Json times_of(const Config& config);

/// Brings `times`, which are the earlier run's, and `config` to the same frames. Returns whether
/// there are more than before. Throws SettingError if the config's times are no extension.
bool continue_times(Json& times, Config& config);

/// Each throws the SettingError for a change that rules out resuming.
[[noreturn]] void refuse_change(const std::string& key, const std::string& change);
[[noreturn]] void refuse_value(const std::string& key, const Json& earlier, const Json& now);

}  // namespace surfheat
