#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace surfheat {

/// Shares the wall-clock time out among named phases, of which one runs at any moment.
class PhaseClock {
 public:
  using Seconds = std::vector<std::pair<std::string, double>>;

  /// Ends the running phase. A phase that is entered again adds to its time.
  void enter(std::string_view phase) {
    settle();
    const auto found = std::ranges::find(seconds_, phase, &Seconds::value_type::first);
    running_ = static_cast<std::size_t>(found - seconds_.begin());
    if (found == seconds_.end()) {
      seconds_.emplace_back(phase, 0);
    }
  }

  /// So far, in the order of first entry.
  const Seconds& seconds() {
    settle();
    return seconds_;
  }

  double total() {
    double sum = 0;
    for (const auto& phase : seconds()) {
      sum += phase.second;
    }
    return sum;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void settle() {
    const Clock::time_point now = Clock::now();
    if (!seconds_.empty()) {
      seconds_[running_].second += std::chrono::duration<double>(now - since_).count();
    }
    since_ = now;
  }

  Seconds seconds_;
  std::size_t running_ = 0;
  Clock::time_point since_;
};

}  // namespace surfheat
