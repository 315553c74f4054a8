#pragma once

#include <memory>

#include "kernels/device.hpp"
#include "mesh/notices.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat {

/// Opens the device that `choice` names, and says which one "auto" took. Throws SettingError, with
/// the cause, if "cuda" has no GPU.
std::unique_ptr<Device> open_device(BackendChoice choice, Notices& notices);

}  // namespace surfheat
