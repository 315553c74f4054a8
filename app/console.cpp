#include "app/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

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

void Console::error(std::string_view message) {
  print("error: ", message);
}

void Console::say(std::string_view line) {
  if (!quiet_) {
    print("", line);
  }
}

void Console::show_status(std::string_view line) {
  if (!quiet_ && is_terminal_) {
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
