#pragma once

#include <chrono>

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

}  // namespace surfheat::bench
