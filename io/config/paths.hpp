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

/// The same, or the name of an image that it holds. With `or_surface`, it may hold a surface too.
std::filesystem::path read_image_source(const Setting& setting, const Context& context,
                                        bool or_surface = false);

/// If it holds an array: has that loaded, and returns the name that it will have. It must have
/// that many `components`.
std::optional<std::string> read_held_array(const Setting& setting, const std::string& name,
                                           int components, const Context& context);

}  // namespace surfheat::config
