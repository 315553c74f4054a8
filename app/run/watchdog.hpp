#pragma once

#include <functional>
#include <thread>

namespace surfheat {

/// For work that cannot always heed a deferred interruption, such as a long linear solve. If it
/// still lives a few seconds after one, it calls `last_act` on a thread of its own, and then ends
/// the process as interrupted.
class Watchdog {
 public:
  explicit Watchdog(std::function<void()> last_act);

 private:
  std::jthread thread_;
};

}  // namespace surfheat
