#include <fmt/core.h>

#include <algorithm>

#include "app/commands.hpp"
#include "app/interruption.hpp"
#include "io/geometry/geometry.hpp"
#include "io/mesh/data_space.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/result/result_files.hpp"
#include "io/text/disk_space.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"
#include "mesh/counted.hpp"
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

void check_output(const std::filesystem::path& file) {
  require_writable_mesh_format(file);
  require_writable(file);
  if (is_result_file(file)) {
    throw InputError(
        file, "is part of a result, which a mesh in its place would ruin; choose another name");
  }
}

/// No format but GIFTI, which is compressed, takes less than three indices a triangle. The old file
/// stays until the new one is whole.
void check_disk(const std::filesystem::path& file, const TriangleMesh& mesh) {
  if (!has_extension(file, ".gii")) {
    require_disk_space(file, 12.0 * mesh.triangle_count(), 0, "write it to another disk");
  }
}

}  // namespace

void convert_command(const ConvertOptions& options, Console& console) {
  check_output(options.output);
  GeometrySource source = options.source;
  const bool is_mask_to_ras = source.space != Space::lps &&
                              mesh_format_assumes_ras(options.output) &&
                              kind_of_geometry(source.file) == GeometryKind::mask;
  if (is_mask_to_ras) {
    source.space = Space::ras;
  }
  Geometry geometry;
  try {
    geometry = read_geometry(source, console, options.time);
    if (source.max_edge || source.largest_part) {
      bond_geometry(geometry, console);
    }
    reshape_geometry(geometry, source, console);
  } catch (const SettingError& error) {
    throw about_flag(error);
  }
  Surface& surface = geometry.surface;
  if (is_mask_to_ras && surface.unit == LengthUnit::mm) {
    surface.metadata[data_space_key] = scanner_data_space;
  }
  const RemovalOnInterruption tidy({temporary_for(options.output)});
  check_disk(options.output, surface.mesh);
  write_mesh(options.output, surface, {.ascii = options.ascii}, console);
  console.say(fmt::format("wrote {}: {} vertices, {}{}{}", options.output.string(),
                          surface.mesh.vertex_count(),
                          counted(surface.mesh.triangle_count(), "triangle", "triangles"),
                          surface.unit ? fmt::format(", {}", name_of(*surface.unit)) : "",
                          surface.space ? fmt::format(", {}", name_of(*surface.space)) : ""));
}

}  // namespace surfheat
