#include "app/run/watchdog.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "app/interruption.hpp"

namespace surfheat {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 3s;

void watch(const std::stop_token& stop, const std::function<void()>& last_act) {
  std::mutex mutex;
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex);
  // It polls, because a signal handler cannot notify.
  while (!stopped.wait_for(lock, stop, 200ms, [&] { return stop.stop_requested(); })) {
    if (time_since_interruption() > patience) {
      try {
        last_act();
      } catch (const std::exception&) {
        exit_as_interrupted();  // The result is then as after a kill.
      }
      exit_as_interrupted();
    }
  }
}

}  // namespace

Watchdog::Watchdog(std::function<void()> last_act) : thread_(watch, std::move(last_act)) {}

}  // namespace surfheat
