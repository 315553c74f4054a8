#include "app/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "core/words.hpp"

namespace surfheat {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

void write_error(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

Console::Console() : is_terminal_(can_redraw()) {}

void Console::note(const std::string& message) {
  if (!quiet_) {
    print("note: ", message);
  }
}

void Console::warn(const std::string& message) {
  print("warning: ", message);
}

void Console::error(const std::string& message) {
  print("error: ", message);
}

void Console::say(const std::string& text) {
  if (!quiet_) {
    print("", text);
  }
}

void Console::show(const Progress& progress) {
  const double share = progress.done / progress.total;
  if (progress.unit == Progress::Unit::seconds) {
    show_time(progress.done, share);
  } else if (progress.unit == Progress::Unit::columns) {
    show_bar(share, fmt::format("{:.0f} of {:.0f} columns", progress.done, progress.total));
  }
}

void Console::show_time(double time, double share) {
  using namespace std::chrono_literals;
  if (share < pace_.last_share && pace_.last_share >= 1) {
    pace_ = {.first_share = share};
  }
  pace_.last_share = share;
  const Clock::time_point now = Clock::now();
  const auto percent = static_cast<int>(std::floor(100 * share + 1e-9));
  if (percent / 10 == pace_.tenths_shown &&
      now - pace_.last_shown < (is_terminal_ ? 100ms : 60'000ms)) {
    return;
  }
  pace_.tenths_shown = percent / 10;
  pace_.last_shown = now;

  std::string line = fmt::format("{:3}%  t = {:.4g} s", percent, time);
  if (share > pace_.first_share && share < 1) {
    const double elapsed = std::chrono::duration<double>(now - pace_.start).count();
    line += fmt::format(", {} left",
                        duration_text(elapsed * (1 - share) / (share - pace_.first_share)));
  }
  is_terminal_ ? show_bar(share, line) : say(line);
}

void Console::show_bar(double share, std::string_view words) {
  if (!quiet_ && is_terminal_) {
    constexpr int width = 30;
    const std::string line =
        fmt::format("[{:<{}}] {}", std::string(static_cast<std::size_t>(share * width + 1e-9), '#'),
                    width, words);
    // A line that wrapped could not be erased.
    write_error(std::string(erase_line).append(line.substr(0, terminal_columns() - 1)));
    status_shown_ = true;
  }
}

void Console::print(std::string_view prefix, std::string_view message) {
  if (muted_) {
    return;
  }
  write_error(std::string(status_shown_ ? erase_line : "").append(prefix).append(message) + '\n');
  status_shown_ = false;
}

void print_data(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace surfheat
