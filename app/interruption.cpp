#include "app/interruption.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>
#include <tuple>
#include <utility>

namespace surfheat {
namespace {

using Clock = std::chrono::steady_clock;
using Paths = std::vector<std::filesystem::path>;

// All that the handler touches is atomic, and all that it calls is safe in one.
std::atomic<int> deferrals = 0;
/// The clock's reading at the first interruption, or 0.
std::atomic<Clock::rep> interrupted_at = 0;
std::atomic<const Paths*> litter = nullptr;

void on_signal(int /*signal*/) {
  // `timeout` and some schedulers signal the process and then its group, which is one request.
  constexpr std::chrono::milliseconds echo{500};
  const std::optional<Clock::duration> age = time_since_interruption();
  if (deferrals == 0 || age > echo) {
    exit_as_interrupted();
  }
  if (!age) {
    interrupted_at = Clock::now().time_since_epoch().count();
  }
}

}  // namespace

void handle_interruptions() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void exit_as_interrupted() {
  if (const Paths* paths = litter) {
    for (const std::filesystem::path& path : *paths) {
      if (rmdir(path.c_str()) != 0) {
        unlink(path.c_str());
      }
    }
  }
  for (const std::string_view text : {"\nerror: ", interrupted_message, "\n"}) {
    std::ignore = write(STDERR_FILENO, text.data(), text.size());
  }
  _exit(interrupted_status);
}

InterruptionDeferral::InterruptionDeferral() {
  ++deferrals;
}

InterruptionDeferral::~InterruptionDeferral() {
  --deferrals;
}

void defer_interruptions() {
  ++deferrals;
}

std::optional<Clock::duration> time_since_interruption() {
  const Clock::rep at = interrupted_at;
  return at == 0 ? std::nullopt
                 : std::optional(Clock::now().time_since_epoch() - Clock::duration(at));
}

void stop_if_interrupted() {
  if (interrupted_at != 0) {
    throw Interrupted();
  }
}

RemovalOnInterruption::RemovalOnInterruption(Paths paths) : paths_(std::move(paths)) {
  litter = &paths_;
}

RemovalOnInterruption::~RemovalOnInterruption() {
  const Paths* own = &paths_;
  litter.compare_exchange_strong(own, nullptr);
}

}  // namespace surfheat
