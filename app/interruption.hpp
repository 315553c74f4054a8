#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <vector>

/// What Ctrl-C and SIGTERM do.
namespace surfheat {

inline constexpr int interrupted_status = 130;
inline constexpr const char* interrupted_message =
    "interrupted; a run keeps every frame so far, and --resume goes on from there";

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

/// From now on, either ends the process at once with `exit_as_interrupted`, unless it is deferred.
void handle_interruptions();

/// Says so, and ends the process without unwinding.
[[noreturn]] void exit_as_interrupted();

/// While one lives, an interruption only asks the work to stop. A second one, which comes half a
/// second later or more, still ends the process.
class InterruptionDeferral {
 public:
  InterruptionDeferral();
  ~InterruptionDeferral();
  InterruptionDeferral(const InterruptionDeferral&) = delete;
  InterruptionDeferral& operator=(const InterruptionDeferral&) = delete;
};

/// The same for the rest of the process.
void defer_interruptions();

/// Empty if none has come.
std::optional<std::chrono::steady_clock::duration> time_since_interruption();

/// Throws Interrupted if one has come.
void stop_if_interrupted();

/// While it lives, `exit_as_interrupted` first removes these files, or these folders if they are
/// empty. Only the latest counts.
class RemovalOnInterruption {
 public:
  explicit RemovalOnInterruption(std::vector<std::filesystem::path> paths);
  ~RemovalOnInterruption();
  RemovalOnInterruption(const RemovalOnInterruption&) = delete;
  RemovalOnInterruption& operator=(const RemovalOnInterruption&) = delete;

 private:
  std::vector<std::filesystem::path> paths_;
};

}  // namespace surfheat
