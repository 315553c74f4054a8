#pragma once

#include "io/config/config.hpp"
#include "io/geometry/geometry.hpp"
#include "sim/device_choice.hpp"

namespace surfheat {

/// Reads the config's surface, refines and cuts it, and loads the values and regions that come from
/// other files into `config`.
Geometry load_geometry(Config& config, PendingDevice& device, Notices& notices);

}  // namespace surfheat
