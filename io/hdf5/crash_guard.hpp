#pragma once

#include <ctime>
#include <filesystem>
#include <string>

// HDF5 trusts the addresses and sizes in a file, so a corrupt one can crash it or make it loop. Its
// state is lost then, and all that can be done is to name the file and leave.

namespace surfheat::hdf5 {

/// From now on, such a failure prints an error and ends the process with `exit_status`. It takes
/// over signals, so only a program's `main` calls it. Without it, the classes below do nothing.
void exit_on_reading_crash(int exit_status);

/// While it lives, a crash of this thread is blamed on `file`.
class GuardedReading {
 public:
  explicit GuardedReading(const std::filesystem::path& file);
  ~GuardedReading();
  GuardedReading(const GuardedReading&) = delete;
  GuardedReading& operator=(const GuardedReading&) = delete;

 private:
  std::string message_;
  std::string* outer_;
};

/// Within a GuardedReading: taking more of this thread's CPU time counts as a crash.
class ReadingDeadline {
 public:
  explicit ReadingDeadline(std::time_t seconds);
  ~ReadingDeadline();
  ReadingDeadline(const ReadingDeadline&) = delete;
  ReadingDeadline& operator=(const ReadingDeadline&) = delete;

 private:
  timer_t timer_{};
  bool is_set_ = false;
};

}  // namespace surfheat::hdf5
