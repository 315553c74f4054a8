#include <fmt/core.h>

#include "app/commands.hpp"
#include "io/image/image_file.hpp"
#include "io/text/files.hpp"
#include "mesh/input_error.hpp"
#include "mesh/mask/phantoms.hpp"

namespace surfheat {
namespace {

/// The second file of a format that has two.
std::filesystem::path companion_of(std::filesystem::path file) {
  if (has_extension(file, ".mhd") || has_extension(file, ".nhdr")) {
    return file.replace_extension(has_extension(file, ".mhd") ? ".zraw" : ".raw.gz");
  }
  const std::string packed = has_extension(file, ".gz") ? ".gz" : "";
  for (const auto& [own, other] : {std::pair{".hdr", ".img"}, {".img", ".hdr"}}) {
    if (has_extension(file, own + packed)) {
      return (packed.empty() ? file : file.replace_extension()).replace_extension(other + packed);
    }
  }
  return file;
}

/// Formats round the grid, and a scan never has these very voxels.
bool holds(const std::filesystem::path& file, const Image& phantom) {
  try {
    Notices unheard;
    return read_image(file, unheard).layers == phantom.layers;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void phantom_command(const std::filesystem::path& file, Console& console) {
  const Image phantom = make_organ_phantom();
  for (const std::filesystem::path& each : {file, companion_of(file)}) {
    if (std::error_code ignored; is_regular_file(each, ignored) && !holds(file, phantom)) {
      throw InputError(each, "exists, and is no phantom; choose another name for the output");
    }
  }
  write_image(file, phantom);
  console.say(fmt::format("wrote {}: a kidney (label 1) and its adrenal gland (2)", file.string()));
}

}  // namespace surfheat
