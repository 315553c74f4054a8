#include "sim/device_choice.hpp"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "core/errors.hpp"

namespace surfheat {

using namespace std::chrono_literals;

PendingDevice::PendingDevice(BackendChoice choice) : choice_(choice) {
  if (choice != BackendChoice::cpu) {
    opening_ = std::async(std::launch::async, open_gpu);
  }
  if (choice == BackendChoice::cuda && opening_.wait_for(10ms) == std::future_status::ready) {
    settle();
  }
}

void PendingDevice::throw_if_refused() {
  if (opening_.valid() && opening_.wait_for(0s) == std::future_status::ready) {
    settle();
  }
}

const Device& PendingDevice::wait(Notices& notices) {
  if (chosen_) {
    return *chosen_;
  }
  settle();
  if (choice_ == BackendChoice::automatic) {
    notices.note(gpu_ ? fmt::format("backend \"auto\" took cuda, on the {}", gpu_->name())
                      : fmt::format("backend \"auto\" took cpu: {}", no_gpu_cause_));
  }
  chosen_ = gpu_ ? std::move(gpu_) : open_cpu();
  return *chosen_;
}

std::unique_ptr<Device> PendingDevice::take(Notices& notices) {
  wait(notices);
  return std::move(chosen_);
}

void PendingDevice::settle() {
  if (!opening_.valid()) {
    return;
  }
  try {
    gpu_ = opening_.get();
  } catch (const GpuUnavailable& cause) {
    if (choice_ == BackendChoice::cuda) {
      throw SettingError("solver.backend", fmt::format(R"("cuda" cannot run: {}. "cpu" and "auto" )"
                                                       "run without a GPU",
                                                       cause.what()));
    }
    no_gpu_cause_ = cause.what();
  }
}

}  // namespace surfheat
