#include "app/run/output_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "io/result/result_files.hpp"
#include "sim/model/setting_error.hpp"

namespace surfheat {

namespace fs = std::filesystem;

void check_output_folder(const Config& config) {
  const fs::path& folder = config.output.directory;
  std::error_code ignored;
  if (folder.empty() || (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))) {
    throw SettingError("output.directory", fmt::format("\"{}\" is not a folder", folder.string()));
  }
  try {
    require_room_for_result(folder);
    if (config.output.preview) {
      require_room_for_pictures(folder);
    }
  } catch (const InputError& error) {
    throw SettingError("output.directory", error.what());
  }
  const std::vector<fs::path> replaced = result_files(folder);
  const auto is_input = [&](const fs::path& path) {
    return fs::equivalent(path, config.geometry.file, ignored);
  };
  if (std::ranges::any_of(replaced, is_input) || (!replaced.empty() && is_input(folder))) {
    throw SettingError("output.directory", "the run would replace the result that it starts from");
  }
}

void clear_output_folder(const fs::path& folder) {
  std::error_code fault;
  fs::create_directories(folder, fault);
  if (fault) {
    throw SettingError("output.directory",
                       fmt::format("cannot make {}: {}", folder.string(), fault.message()));
  }
  remove_result(folder);
}

}  // namespace surfheat
