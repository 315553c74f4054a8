#include "bench/stopwatch.hpp"

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <thread>
#include <vector>

namespace surfheat::bench {
namespace {

bool is_idle() {
  constexpr std::chrono::duration<double> pause(0.01);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(pause);
  return static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC < 0.1 * pause.count();
}

}  // namespace

Stopwatch::Stopwatch() {
  constexpr int most_pauses = 1000;
  for (int pauses = 0; !is_idle(); ++pauses) {
    if (pauses == most_pauses) {
      throw std::runtime_error("idle threads keep spinning; unset OMP_WAIT_POLICY");
    }
  }
  start_ = Clock::now();
}

double median_seconds(int rounds, const std::function<void()>& work) {
  std::vector<double> seconds(rounds);
  const Stopwatch stopwatch;
  for (double& round : seconds) {
    const double start = stopwatch.seconds();
    work();
    round = stopwatch.seconds() - start;
  }
  std::ranges::sort(seconds);
  return seconds[rounds / 2];
}

}  // namespace surfheat::bench
