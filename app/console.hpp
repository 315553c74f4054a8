#pragma once

#include <string>
#include <string_view>

#include "mesh/notices.hpp"

namespace surfheat {

/// Messages on standard error. When quiet, only warnings and errors show.
class Console : public Notices {
 public:
  Console();

  void set_quiet(bool quiet) { quiet_ = quiet; }
  /// From now on not even errors show, because another process speaks for this one.
  void mute() { quiet_ = muted_ = true; }
  bool is_terminal() const { return is_terminal_; }

  void note(const std::string& message) override;
  void warn(const std::string& message) override;
  void error(std::string_view message);
  /// A line without a prefix.
  void say(std::string_view line);

  /// On a terminal: a line that the next output replaces.
  void show_status(std::string_view line);

 private:
  void print(std::string_view prefix, std::string_view message);

  bool is_terminal_;
  bool quiet_ = false;
  bool muted_ = false;
  bool status_shown_ = false;
};

/// Writes to standard output. Throws if that fails.
void print_data(std::string_view text);

}  // namespace surfheat
