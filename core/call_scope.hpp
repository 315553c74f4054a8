#pragma once

#include <chrono>
#include <memory>

namespace surfheat {

class Context;
class Notices;
class Stop;
struct ThreadPool;

/// The threads that share a caller's loops. A thread that works for another takes that one's.
using Threads = std::shared_ptr<ThreadPool>;

Threads current_threads();

/// While it lives, the parallel loops that this thread starts belong to one call: they run on its
/// threads, and each first looks whether it is to stop. Without a scope they take the cores that
/// the process may use, and never stop.
class CallScope {
 public:
  /// Throws BadInput for a count of threads that is out of range.
  explicit CallScope(Context& context);
  explicit CallScope(int threads);
  explicit CallScope(Threads threads);
  /// The same call, but a stop takes effect only once it is that old.
  explicit CallScope(std::chrono::steady_clock::duration grace);
  ~CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

 private:
  friend Threads current_threads();
  friend void stop_if_requested();
  friend Notices& notices_of_call();

  Threads threads_;
  const Stop* stop_ = nullptr;
  Notices* notices_ = nullptr;
  std::chrono::steady_clock::duration grace_{};
  const CallScope* outer_;
};

/// For code that is handed none. They are unheard outside a call's own thread.
Notices& notices_of_call();

/// For long work without parallel loops, such as a GPU's. Throws Interrupted.
void stop_if_requested();

}  // namespace surfheat
