#pragma once

#include <memory>
#include <optional>
#include <string>

#include "sim/device_choice.hpp"

namespace surfheat {

/// The device that --backend names, for a command without a config. A GPU starts in the background.
class CommandDevice {
 public:
  /// `backend` is "auto", "cuda" or "cpu"; by default "auto".
  explicit CommandDevice(const std::optional<std::string>& backend);

  /// Waits for the device. Call it once. Throws InputError if "cuda" has no GPU.
  std::unique_ptr<Device> take(Notices& notices);

 private:
  PendingDevice pending_;
};

}  // namespace surfheat
