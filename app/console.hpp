#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "core/context.hpp"

namespace surfheat {

/// Messages and progress on standard error. When quiet, only warnings and errors show.
class Console final : public Context {
 public:
  Console();

  void set_quiet(bool quiet) { quiet_ = quiet; }
  /// From now on not even errors show, because another process speaks for this one.
  void mute() { quiet_ = muted_ = true; }

  void note(const std::string& message) override;
  void warn(const std::string& message) override;
  void error(const std::string& message) override;
  void say(const std::string& text) override;
  /// As a bar on a terminal. Elsewhere a run gets a plain line for each tenth, or each minute.
  void show(const Progress& progress) override;

 private:
  using Clock = std::chrono::steady_clock;

  /// Of one attempt at a run.
  struct Pace {
    /// At the first report, which for a resumed run is well after 0.
    double first_share = 0;
    double last_share = 2;
    int tenths_shown = -1;
    Clock::time_point start = Clock::now();
    Clock::time_point last_shown = start;
  };

  void show_time(double time, double share);
  /// On a terminal: a line that the next output replaces.
  void show_bar(double share, std::string_view words);
  void print(std::string_view prefix, std::string_view message);

  bool is_terminal_;
  bool quiet_ = false;
  bool muted_ = false;
  bool status_shown_ = false;
  Pace pace_;
};

/// Writes to standard output. Throws if that fails.
void print_data(std::string_view text);

}  // namespace surfheat
