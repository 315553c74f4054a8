#include <fmt/core.h>

#include "app/commands.hpp"
#include "io/image/image_file.hpp"
#include "mesh/mask/phantoms.hpp"

namespace surfheat {

void phantom_command(const std::filesystem::path& file, Console& console) {
  write_image(file, make_organ_phantom());
  console.say(fmt::format("wrote {}: a kidney (label 1) and its adrenal gland (2)", file.string()));
}

}  // namespace surfheat
