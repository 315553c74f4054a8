#pragma once

#include <filesystem>

#include "io/config/context.hpp"
#include "io/config/setting.hpp"

namespace surfheat::config {

/// "~/scans" starts at the home folder, as in a shell.
std::filesystem::path path_as_written(const Setting& setting);

/// Whether it holds *, ? or [.
bool has_wildcard(const std::filesystem::path& path);

/// A path is relative to where it was written: to the config or the table of cases, or for an
/// override to the working directory.
std::filesystem::path read_path(const Setting& setting, const Context& context);

/// The same for a file or folder that must exist. It is also sought beside the config.
std::filesystem::path read_input_path(const Setting& setting, const Context& context);

}  // namespace surfheat::config
