#pragma once

#include <future>
#include <memory>
#include <string>

#include "core/context.hpp"
#include "kernels/device.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat {

/// Opens the device that a choice names. A GPU takes a few tenths of a second to start, so it does
/// that on another thread, while the caller has other work. Each call, the constructor too, may
/// throw SettingError, with the cause, if "cuda" has no GPU.
class PendingDevice {
 public:
  /// Waits a moment for "cuda" to be refused, as it is at once where there is no driver.
  explicit PendingDevice(BackendChoice choice);

  /// If "cuda" has been refused by now. It does not wait.
  void throw_if_refused();

  /// Waits for the device, which this object keeps. The first call says which one "auto" took.
  const Device& wait(Notices& notices);

  /// The same, but hands it over. Call nothing afterwards.
  std::unique_ptr<Device> take(Notices& notices);

 private:
  /// Moves the outcome to `gpu_` or `no_gpu_cause_`, unless it is there.
  void settle();

  BackendChoice choice_;
  std::future<std::unique_ptr<Device>> opening_;
  std::unique_ptr<Device> gpu_;
  std::unique_ptr<Device> chosen_;
  std::string no_gpu_cause_;
};

}  // namespace surfheat
