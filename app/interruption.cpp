#include "app/interruption.hpp"

#include <atomic>
#include <csignal>

namespace surfheat {
namespace {

std::atomic<bool> interrupted = false;

void record(int /*signal*/) {
  interrupted = true;
}

}  // namespace

void defer_interruptions() {
  struct sigaction action{};
  action.sa_handler = record;
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void stop_if_interrupted() {
  if (interrupted) {
    throw Interrupted();
  }
}

}  // namespace surfheat
