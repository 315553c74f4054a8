#pragma once

// The library's side of a Context: how a request to stop reaches the work.

#include <atomic>
#include <chrono>
#include <filesystem>
#include <optional>
#include <surfheat/core.hpp>
#include <vector>

namespace surfheat {

/// All its functions are safe in a signal handler.
class Stop {
 public:
  using Clock = std::chrono::steady_clock;

  void request() noexcept;
  /// Since the first request. Empty if none has come.
  std::optional<Clock::duration> age() const noexcept;

  /// A program may answer a signal by ending at once, unless the call needs to unwind. It then
  /// removes the litter first.
  bool needs_unwinding() const noexcept { return unwinders_ > 0; }
  void remove_litter() const noexcept;

 private:
  friend class NeedsUnwinding;
  friend class Litter;

  /// The clock's reading, or 0.
  std::atomic<Clock::rep> requested_at_ = 0;
  std::atomic<int> unwinders_ = 0;
  std::atomic<const std::vector<std::filesystem::path>*> litter_ = nullptr;
};

/// While one lives, the call has files to close or a checkpoint to write before it stops.
class NeedsUnwinding {
 public:
  explicit NeedsUnwinding(const Context& context) : stop_(context.stop()) { ++stop_.unwinders_; }
  ~NeedsUnwinding() { --stop_.unwinders_; }
  NeedsUnwinding(const NeedsUnwinding&) = delete;
  NeedsUnwinding& operator=(const NeedsUnwinding&) = delete;

 private:
  Stop& stop_;
};

/// The files, or the folders if they are empty, that unwinding would remove while it lives. Only
/// the latest counts.
class Litter {
 public:
  Litter(const Context& context, std::vector<std::filesystem::path> paths);
  ~Litter();
  Litter(const Litter&) = delete;
  Litter& operator=(const Litter&) = delete;

 private:
  Stop& stop_;
  std::vector<std::filesystem::path> paths_;
};

}  // namespace surfheat
