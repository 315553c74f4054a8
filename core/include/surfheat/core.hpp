#pragma once

// The errors and the context that every call shares. <surfheat/surfheat.hpp> includes it.

#include <exception>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#define SURFHEAT_API __attribute__((visibility("default")))

namespace surfheat {

/// Of the library that is loaded, such as "1.2.3".
SURFHEAT_API std::string_view version();

/// A setting, a file or a name is wrong, and the message says which and why. It stands for the
/// program's exit status 2. A run that fails throws another std::exception.
class SURFHEAT_API BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  BadInput(const std::filesystem::path& file, const std::string& cause)
      : std::runtime_error(file.string() + ": " + cause) {}
};

/// How a call ends after `Context::request_stop`.
class SURFHEAT_API Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

/// Where a call tells the user something without stopping. This class drops it all.
class SURFHEAT_API Notices {
 public:
  virtual ~Notices() = default;

  /// A choice that was made for the user.
  virtual void note(const std::string& /*message*/) {}
  /// Something that may make the result other than the user expects.
  virtual void warn(const std::string& /*message*/) {}
};

/// How far a call has come. It falls back when a run starts again on a finer mesh.
struct Progress {
  enum class Unit { seconds, columns, cases };

  /// The seconds are simulated ones.
  Unit unit = Unit::seconds;
  double done = 0;
  /// Positive.
  double total = 1;
};

class Stop;

/// Where a call computes, who hears of it, and how it is stopped. As it is, it prints warnings on
/// standard error; derive from it to hear more. Its functions are called one at a time.
class SURFHEAT_API Context : public Notices {
 public:
  Context();

  void warn(const std::string& message) override;
  /// An account of the work, such as a run's plan or the file that was written.
  virtual void say(const std::string& /*text*/) {}
  /// A fault that the call outlives: that of a sweep's case.
  virtual void error(const std::string& message) { warn(message); }
  /// It may come at every step.
  virtual void show(const Progress& /*progress*/) {}

  /// Has the calls with this context, or with a copy of it, throw Interrupted, now and later. A run
  /// into a folder first leaves a checkpoint. Any thread may call it, and so may a signal handler.
  void request_stop() const noexcept;
  /// For the library's own use.
  Stop& stop() const { return *stop_; }

  /// "auto", "cuda" or "cpu". If it is empty, a config decides, and else it is "auto".
  std::string backend;
  /// On the CPU. 0 takes the cores that the process may use.
  int threads = 0;

 private:
  std::shared_ptr<Stop> stop_;
};

}  // namespace surfheat
