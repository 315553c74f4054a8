#include "app/run/run_geometry.hpp"

#include <fmt/core.h>

#include "io/inputs/inputs.hpp"
#include "sim/model/setting_error.hpp"
#include "sim/regions/removal.hpp"

namespace surfheat {

Geometry load_geometry(Config& config, PendingDevice& device, Notices& notices) {
  Geometry geometry = read_geometry(config.geometry, notices);
  device.throw_if_refused();
  if (!geometry.surface.unit) {
    throw SettingError("geometry.unit",
                       fmt::format(R"({} does not tell what its coordinates measure; set unit to )"
                                   R"("m", "cm", "mm", "um", "nm" or "in")",
                                   config.geometry.file.string()));
  }
  load_inputs(
      config, geometry.surface, [&]() -> const Device& { return device.wait(notices); }, notices);
  reshape_geometry(geometry, config.geometry, notices);
  if (!config.problem.removed_regions.empty()) {
    note_joined_vertices(geometry, notices);
  }
  remove_regions(geometry.surface, config.problem, geometry.join_tolerance);
  return geometry;
}

}  // namespace surfheat
