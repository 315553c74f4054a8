#pragma once

#include "api/inputs/scan.hpp"
#include "core/context.hpp"
#include "io/config/config.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Loads `config.inputs` into `config.problem`, and leaves none pending. Call it while the surface
/// still has the vertices of its file: before it is refined or cut, or loses a part.
///
/// The `file` or the array of a value or a region becomes an array of the surface, named after its
/// key, so that it follows those changes. An image becomes a SampledField, which keeps a copy of
/// `device`, and refers to no argument. Both this and such a field throw SettingError.
void load_inputs(Config& config, Geometry& geometry, const DeviceSource& device, Notices& notices);

}  // namespace surfheat
