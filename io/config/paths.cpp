#include "io/config/paths.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace surfheat::config {
namespace {

namespace fs = std::filesystem;

bool is_override(const Setting& setting) {
  return setting.node().place == override_place;
}

fs::path folder_of(const Setting& setting, const Context& context) {
  return setting.node().folder.value_or(context.config_file.parent_path().string());
}

/// The same, but the config's where only that holds a file that a table of cases names.
fs::path input_folder_of(const Setting& setting, const Context& context) {
  fs::path own = folder_of(setting, context);
  fs::path config_folder = context.config_file.parent_path();
  const fs::path beside_table = own / path_as_written(setting);
  const fs::path beside_config = config_folder / path_as_written(setting);
  std::error_code ignored;
  if (!setting.node().folder || !fs::exists(beside_config, ignored) ||
      fs::equivalent(beside_table, beside_config, ignored)) {
    return own;
  }
  // A broken link is a subject whose data is missing, and no other file may stand in for it.
  if (fs::exists(fs::symlink_status(beside_table, ignored))) {
    context.notices.warn(
        setting.message(fmt::format("taking {} beside the table of cases, not {} beside the config",
                                    beside_table.string(), beside_config.string())));
    return own;
  }
  context.notices.note(setting.message(fmt::format("taking {} beside the config, as there is no {}",
                                                   beside_config.string(), beside_table.string())));
  return config_folder;
}

fs::path resolved(const Setting& setting, const fs::path& path) {
  setting.resolve_to(fs::absolute(path).string());
  return path;
}

}  // namespace

fs::path path_as_written(const Setting& setting) {
  const std::string text = setting.text();
  const char* home = std::getenv("HOME");
  return home != nullptr && text.starts_with("~/") ? fs::path(home) / text.substr(2)
                                                   : fs::path(text);
}

bool has_wildcard(const fs::path& path) {
  return path.string().find_first_of("*?[") != std::string::npos;
}

fs::path read_path(const Setting& setting, const Context& context) {
  const fs::path folder = is_override(setting) ? fs::path() : folder_of(setting, context);
  return resolved(setting, folder / path_as_written(setting));
}

fs::path read_input_path(const Setting& setting, const Context& context) {
  const fs::path written = path_as_written(setting);
  const fs::path beside_config = input_folder_of(setting, context) / written;
  std::error_code error;
  if (is_override(setting) && fs::exists(written, error)) {
    if (fs::exists(beside_config, error) && !fs::equivalent(written, beside_config, error)) {
      context.notices.warn(setting.message(
          fmt::format("taking {} from the working directory, not {} beside the config",
                      written.string(), beside_config.string())));
    }
    return context.inputs.files[setting.key()] = resolved(setting, written);
  }
  if (!fs::exists(fs::status(beside_config, error))) {
    const std::string_view rule = is_override(setting) ? ", nor in the working directory"
                                  : setting.node().folder
                                      ? " (paths are relative to the table of cases)"
                                      : " (paths are relative to the config file)";
    const std::string_view advice = has_wildcard(written)
                                        ? ". `surfheat sweep` runs a case for each match of a "
                                          "pattern that the config gives for geometry.file"
                                        : "";
    setting.fail(fmt::format("cannot find {}{}: {}{}", beside_config.string(),
                             written == beside_config ? "" : rule, error.message(), advice));
  }
  return context.inputs.files[setting.key()] = resolved(setting, beside_config);
}

fs::path read_image_source(const Setting& setting, const Context& context, bool or_surface) {
  const Held& held = setting.node().held;
  if (!held) {
    return read_input_path(setting, context);
  }
  if (array_in(held) != nullptr) {
    setting.fail(
        "an array does not tell where its voxels lie: make an image of it, with a spacing");
  }
  if (shared_in<Image>(held) == nullptr && !or_surface) {
    setting.expected("an image");
  }
  return held->name;
}

std::optional<std::string> read_held_array(const Setting& setting, const std::string& name,
                                           int components, const Context& context) {
  const Held& held = setting.node().held;
  if (!held) {
    return std::nullopt;
  }
  const DataArray* array = array_in(held);
  if (array == nullptr) {
    setting.expected("an array");
  }
  if (array->components != components) {
    setting.fail(fmt::format(
        "expected {} for each vertex or triangle, but the array has {} {}{}",
        components == 1 ? "one number" : "three numbers", array->components,
        array->components == 1 ? "column" : "columns",
        array->components == 2 ? ". Rows of a time and a value go in { table = ... }" : ""));
  }
  context.inputs.arrays.push_back({name, held});
  return name;
}

}  // namespace surfheat::config
