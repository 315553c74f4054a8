#pragma once

#include <functional>

namespace surfheat {

class Device;

/// Gives the device that samples images. It is called only when one is sampled, so it may wait for
/// a GPU that is still starting.
using DeviceSource = std::function<const Device&()>;

}  // namespace surfheat
