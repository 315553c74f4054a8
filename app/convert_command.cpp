#include <fmt/core.h>

#include <algorithm>

#include "app/commands.hpp"
#include "io/geometry/geometry.hpp"
#include "io/mesh/mesh_file.hpp"
#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

/// The same complaint, about the flag that stands for the config's key.
InputError about_flag(const SettingError& error) {
  std::string name = error.key().substr(std::string_view("geometry.").size());
  if (name == "file") {
    return InputError(error.cause());
  }
  std::ranges::replace(name, '_', '-');
  return InputError(fmt::format("--{}: {}", name == "labels" ? "label" : name, error.cause()));
}

}  // namespace

void convert_command(const ConvertOptions& options, Console& console) {
  require_writable_mesh_format(options.output);
  GeometrySource source = options.source;
  if (!source.space && mesh_format_assumes_ras(options.output) &&
      kind_of_geometry(source.file) == GeometryKind::mask) {
    source.space = Space::ras;
  }
  Geometry geometry;
  try {
    geometry = read_geometry(source, console, options.time);
    reshape_geometry(geometry, source);
  } catch (const SettingError& error) {
    throw about_flag(error);
  }
  const Surface& surface = geometry.surface;
  write_mesh(options.output, surface, {.ascii = options.ascii}, console);
  console.say(fmt::format("wrote {}: {} vertices, {} triangles{}{}", options.output.string(),
                          surface.mesh.vertex_count(), surface.mesh.triangle_count(),
                          surface.unit ? fmt::format(", {}", name_of(*surface.unit)) : "",
                          surface.space ? fmt::format(", {}", name_of(*surface.space)) : ""));
}

}  // namespace surfheat
