#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <string>

#include "core/context.hpp"
#include "kernels/device.hpp"
#include "sim/model/solver_settings.hpp"
#include "sim/work_cost.hpp"

namespace surfheat {

/// Opens the device that a choice names. A GPU takes a few tenths of a second to start, so it does
/// that on another thread, while the caller has other work. "auto" starts one only for work that it
/// would end sooner even so. Each call, the constructor too, may throw SettingError, with the
/// cause, if "cuda" has no GPU.
class PendingDevice {
 public:
  /// Waits a moment for "cuda" to be refused, as it is at once where there is no driver.
  explicit PendingDevice(BackendChoice choice);

  /// If "cuda" has been refused by now. It does not wait.
  void throw_if_refused();

  /// Has "auto" choose for the work that is ahead.
  void expect(const WorkCost& work);
  /// The CPU is doing this work. What a GPU would have saved on it counts towards starting one, so
  /// that many small runs do not stay on the CPU for ever.
  void note_on_cpu(const WorkCost& work);
  /// Has "auto" keep to the CPU from now on, and returns true; other choices return false.
  bool give_up_gpu(const std::string& cause);

  /// Where a piece of set-up will end first. It waits for a GPU only if that pays.
  Processor processor_for(const WorkCost& piece);

  /// Waits for the chosen device, which this object keeps for as long as it lives.
  const Device& wait();
  /// Says which one "auto" took, unless that was said last.
  void tell_choice(Notices& notices);

  /// As `wait`, but hands the device over, and tells the choice if a GPU was sought. Call nothing
  /// afterwards.
  std::unique_ptr<Device> take(Notices& notices);

  /// That of the last run, as a guess for the next.
  Effort usual_effort;

 private:
  void start_gpu();
  bool has_tried_gpu() const { return opening_.valid() || gpu_ || !no_gpu_cause_.empty(); }
  /// Moves the outcome to `gpu_` or `no_gpu_cause_`, unless it is there.
  void settle();
  std::unique_ptr<Device>& chosen();

  BackendChoice choice_;
  bool prefers_gpu_;
  double forgone_seconds_ = 0;
  std::chrono::steady_clock::time_point started_at_;
  std::future<std::unique_ptr<Device>> opening_;
  std::unique_ptr<Device> gpu_;
  std::unique_ptr<Device> cpu_ = open_cpu();
  std::string no_gpu_cause_;
  std::string told_;
};

}  // namespace surfheat
