#include "sim/device_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/errors.hpp"

namespace surfheat {
namespace {

using namespace std::chrono_literals;

/// What CUDA takes to start in a process, and then to end.
constexpr double start_seconds = 0.22;
constexpr double exit_seconds = 0.11;

}  // namespace

PendingDevice::PendingDevice(BackendChoice choice)
    : choice_(choice), prefers_gpu_(choice == BackendChoice::cuda) {
  if (prefers_gpu_) {
    start_gpu();
    if (opening_.wait_for(10ms) == std::future_status::ready) {
      settle();
    }
  }
}

void PendingDevice::start_gpu() {
  started_at_ = std::chrono::steady_clock::now();
  opening_ = std::async(std::launch::async, open_gpu);
}

void PendingDevice::throw_if_refused() {
  if (opening_.valid() && opening_.wait_for(0s) == std::future_status::ready) {
    settle();
  }
}

void PendingDevice::expect(const WorkCost& work) {
  if (choice_ != BackendChoice::automatic) {
    return;
  }
  const double overhead = has_tried_gpu() || has_started_gpu() ? 0 : start_seconds + exit_seconds;
  prefers_gpu_ = work.saving() > 0 && forgone_seconds_ + work.saving() > overhead;
  if (prefers_gpu_ && !has_tried_gpu()) {
    start_gpu();
  }
}

void PendingDevice::note_on_cpu(const WorkCost& work) {
  forgone_seconds_ += std::max(work.saving(), 0.0);
}

bool PendingDevice::give_up_gpu(const std::string& cause) {
  if (choice_ == BackendChoice::automatic) {
    no_gpu_cause_ = cause;
  }
  return choice_ == BackendChoice::automatic;
}

Processor PendingDevice::processor_for(const WorkCost& piece) {
  const std::chrono::duration<double> so_far = std::chrono::steady_clock::now() - started_at_;
  const double wait_left = has_started_gpu() ? 0 : std::max(start_seconds - so_far.count(), 0.02);
  return prefers_gpu_ && piece.saving() > wait_left ? wait().processor() : Processor{};
}

std::unique_ptr<Device>& PendingDevice::chosen() {
  if (prefers_gpu_) {
    settle();
  }
  return prefers_gpu_ && no_gpu_cause_.empty() ? gpu_ : cpu_;
}

const Device& PendingDevice::wait() {
  return *chosen();
}

void PendingDevice::tell_choice(Notices& notices) {
  if (choice_ != BackendChoice::automatic) {
    return;
  }
  const std::string took = wait().kind() == "cuda" ? "cuda, on the " + gpu_->name()
                           : no_gpu_cause_.empty() ? "cpu: a GPU would not end this job sooner"
                                                   : "cpu: " + no_gpu_cause_;
  if (std::exchange(told_, took) != took) {
    notices.note("backend \"auto\" took " + took);
  }
}

std::unique_ptr<Device> PendingDevice::take(Notices& notices) {
  if (has_tried_gpu()) {
    tell_choice(notices);
  }
  return std::move(chosen());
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
