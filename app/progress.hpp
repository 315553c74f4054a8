#pragma once

#include <chrono>
#include <string>

#include "app/console.hpp"

namespace surfheat {

/// Shows how far a run has come, and the time left: as a bar on a terminal, and elsewhere as a
/// plain line for each tenth, or each minute.
class Progress {
 public:
  /// `end_time` is the simulated time at which the run is done. A steady state has 0, and shows
  /// nothing.
  Progress(Console& console, double end_time);

  void reach(double time);

 private:
  using Clock = std::chrono::steady_clock;

  Console& console_;
  double end_time_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_ = start_;
  /// At the first report, which for a resumed run is well after 0. Negative before that.
  double first_share_ = -1;
  int tenths_shown_ = -1;
};

/// "0.42 s", "12 s", "3 min 05 s", "2 h 10 min".
std::string duration_text(double seconds);

}  // namespace surfheat
