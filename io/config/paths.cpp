#include "io/config/paths.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace surfheat::config {
namespace {

namespace fs = std::filesystem;

bool is_override(const Setting& setting) {
  return setting.node().place == override_place;
}

/// "~/scans" starts at the home folder, as in a shell.
fs::path path_as_written(const Setting& setting) {
  const std::string text = setting.text();
  const char* home = std::getenv("HOME");
  return home != nullptr && text.starts_with("~/") ? fs::path(home) / text.substr(2)
                                                   : fs::path(text);
}

fs::path resolved(const Setting& setting, const fs::path& path) {
  setting.resolve_to(fs::absolute(path).string());
  return path;
}

}  // namespace

fs::path read_path(const Setting& setting, const Context& context) {
  const fs::path folder = is_override(setting) ? fs::path() : context.config_file.parent_path();
  return resolved(setting, folder / path_as_written(setting));
}

fs::path read_input_path(const Setting& setting, const Context& context) {
  const fs::path written = path_as_written(setting);
  const fs::path beside_config = context.config_file.parent_path() / written;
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
                                                       : " (paths are relative to the config file)";
    setting.fail(fmt::format("cannot find {}{}: {}", beside_config.string(),
                             written == beside_config ? "" : rule, error.message()));
  }
  return context.inputs.files[setting.key()] = resolved(setting, beside_config);
}

}  // namespace surfheat::config
