#pragma once

#include <chrono>
#include <functional>

namespace surfheat::bench {

class Stopwatch {
 public:
  /// It first waits for the process to fall idle. The threads of OpenBLAS, OpenMP and TBB all spin
  /// for a while after their work, and would slow whatever is timed next.
  Stopwatch();

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_;
};

/// Of so many calls of `work`, one straight after the other.
double median_seconds(int rounds, const std::function<void()>& work);

}  // namespace surfheat::bench
