#include "app/progress.hpp"

#include <fmt/core.h>

#include <cmath>

namespace surfheat {

using namespace std::chrono_literals;

Progress::Progress(Console& console, double end_time) : console_(console), end_time_(end_time) {}

void Progress::reach(double time) {
  if (end_time_ == 0) {
    return;
  }
  const Clock::time_point now = Clock::now();
  const double share = time / end_time_;
  first_share_ = first_share_ < 0 ? share : first_share_;
  const auto percent = static_cast<int>(std::floor(100 * share + 1e-9));
  if (percent / 10 == tenths_shown_ &&
      now - last_shown_ < (console_.is_terminal() ? 100ms : 60'000ms)) {
    return;
  }
  tenths_shown_ = percent / 10;
  last_shown_ = now;

  std::string line = fmt::format("{:3}%  t = {:.4g} s", percent, time);
  if (share > first_share_ && share < 1) {
    const double elapsed = std::chrono::duration<double>(now - start_).count();
    line += fmt::format(", {} left", duration_text(elapsed * (1 - share) / (share - first_share_)));
  }
  if (console_.is_terminal()) {
    constexpr int width = 30;
    console_.show_status(
        fmt::format("[{:<{}}] {}", std::string(percent * width / 100, '#'), width, line));
  } else {
    console_.say(line);
  }
}

std::string duration_text(double seconds) {
  if (seconds < 10) {
    return fmt::format("{:.2f} s", seconds);
  }
  const double whole = std::round(seconds);
  if (whole < 60) {
    return fmt::format("{:.0f} s", whole);
  }
  if (whole < 3600) {
    return fmt::format("{:.0f} min {:02.0f} s", std::floor(whole / 60), std::fmod(whole, 60));
  }
  return fmt::format("{:.0f} h {:02.0f} min", std::floor(whole / 3600),
                     std::floor(std::fmod(whole, 3600) / 60));
}

}  // namespace surfheat
