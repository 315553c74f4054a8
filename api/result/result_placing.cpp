#include "api/result/result_placing.hpp"

#include <algorithm>

#include "api/result/result_data.hpp"
#include "core/errors.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "io/text/files.hpp"

namespace surfheat {

namespace fs = std::filesystem;

void recall_placing(const FrameSeries& result, Surface& surface) {
  if (surface.metadata.contains(data_space_key) || surface.mesh.points.empty()) {
    return;
  }
  const Json summary = summary_of(result);
  const Json::json_pointer key("/config/geometry/file");
  const fs::path file =
      summary.contains(key) && summary[key].is_string() ? summary[key].get<std::string>() : "";
  if (!has_extension(file, ".gii") && !has_extension(file, ".gii.gz")) {
    return;
  }
  // In doubt, unless the file can still tell.
  surface.metadata[data_space_key] = workbench_data_space;
  try {
    Notices told_already;
    const Surface input = read_mesh(file, told_already);
    // The file may have been replaced by one that is moved.
    if (input.space == surface.space &&
        std::ranges::count(input.mesh.points, surface.mesh.points.front()) > 0) {
      copy_placing(input, surface);
    }
  } catch (const BadInput&) {
    return;
  }
}

void apply_coordinates_flag(const fs::path& result_file, std::optional<CoordinateKind> kind,
                            Surface& surface) {
  if (kind == CoordinateKind::tkr && !describes_scan(surface)) {
    throw BadInput(result_file, "--coordinates tkr needs a c_ras, and it has none");
  }
  if (kind) {
    set_coordinates(surface, *kind);
  }
}

void require_known_placing(const fs::path& result_file, const Surface& surface) {
  if (is_placing_in_doubt(surface)) {
    throw BadInput(result_file, placing_question(surface, "--coordinates"));
  }
}

Coordinates coordinates_of(const Surface& surface) {
  return {surface.unit, surface.space, surface.scanner_offset, scanner_axes(surface)};
}

}  // namespace surfheat
