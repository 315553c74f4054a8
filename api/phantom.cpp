#include <fmt/core.h>

#include <surfheat/commands.hpp>

#include "core/call_scope.hpp"
#include "core/errors.hpp"
#include "io/image/image_file.hpp"
#include "io/text/files.hpp"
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
bool holds(const std::filesystem::path& file, const Image& organs) {
  try {
    Notices unheard;
    return read_image(file, unheard).layers == organs.layers;
  } catch (const BadInput&) {
    return false;
  }
}

}  // namespace

void phantom(const std::filesystem::path& output, Context& context) {
  const CallScope scope(context);
  const Image organs = make_organ_phantom();
  for (const std::filesystem::path& each : {output, companion_of(output)}) {
    if (std::error_code ignored; is_regular_file(each, ignored) && !holds(output, organs)) {
      throw BadInput(each, "exists, and is no phantom; choose another name for the output");
    }
  }
  write_image(output, organs);
  context.say(
      fmt::format("wrote {}: a kidney (label 1) and its adrenal gland (2)", output.string()));
}

}  // namespace surfheat
