#include "sim/device_choice.hpp"

#include <fmt/core.h>

#include "sim/model/setting_error.hpp"

namespace surfheat {

std::unique_ptr<Device> open_device(BackendChoice choice, Notices& notices) {
  if (choice == BackendChoice::cpu) {
    return open_cpu();
  }
  try {
    std::unique_ptr<Device> gpu = open_gpu();
    if (choice == BackendChoice::automatic) {
      notices.note(fmt::format("backend \"auto\" took cuda, on the {}", gpu->name()));
    }
    return gpu;
  } catch (const GpuUnavailable& cause) {
    if (choice == BackendChoice::cuda) {
      throw SettingError("solver.backend", fmt::format(R"("cuda" cannot run: {}. "cpu" and "auto" )"
                                                       "run without a GPU",
                                                       cause.what()));
    }
    notices.note(fmt::format("backend \"auto\" took cpu: {}", cause.what()));
    return open_cpu();
  }
}

}  // namespace surfheat
