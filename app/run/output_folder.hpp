#pragma once

#include <filesystem>

#include "io/config/config.hpp"

namespace surfheat {

/// Finds, without writing, the faults of the output folder that can be foreseen. Throws
/// SettingError.
void check_output_folder(const Config& config);

/// Makes the folder, or removes the earlier result from it.
void clear_output_folder(const std::filesystem::path& folder);

}  // namespace surfheat
