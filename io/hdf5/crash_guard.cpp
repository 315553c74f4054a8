#include "io/hdf5/crash_guard.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <tuple>
#include <utility>

namespace surfheat::hdf5 {
namespace {

constexpr int deadline_signal = SIGVTALRM;

/// Both are set before any other thread starts.
int crash_status = 0;
std::array<struct sigaction, NSIG> earlier_actions;

/// What to print if this thread crashes.
thread_local std::string* crash_message = nullptr;

void on_signal(int number, siginfo_t* cause, void* /*context*/) {
  // A timer's signal may reach any thread, so it brings its message along.
  const std::string* const message = cause->si_code == SI_TIMER
                                         ? static_cast<std::string*>(cause->si_value.sival_ptr)
                                         : crash_message;
  if (message != nullptr) {
    std::ignore = write(STDERR_FILENO, message->data(), message->size());
    _exit(crash_status);
  }
  sigaction(number, &earlier_actions[number], nullptr);
  // The fault of an instruction comes again by itself, with its address.
  if (cause->si_code <= 0) {
    raise(number);
  }
}

}  // namespace

void exit_on_reading_crash(int exit_status) {
  crash_status = exit_status;
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, deadline_signal}) {
    sigaction(number, &action, &earlier_actions[number]);
  }
}

GuardedReading::GuardedReading(const std::filesystem::path& file)
    : message_("error: " + file.string() + ": is corrupt: the HDF5 library failed on it\n"),
      outer_(std::exchange(crash_message, &message_)) {}

GuardedReading::~GuardedReading() {
  crash_message = outer_;
}

ReadingDeadline::ReadingDeadline(std::time_t seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = deadline_signal;
  event.sigev_value.sival_ptr = crash_message;
  is_set_ = crash_status != 0 && crash_message != nullptr &&
            timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
  if (is_set_) {
    const itimerspec once{.it_value = {.tv_sec = seconds}};
    timer_settime(timer_, 0, &once, nullptr);
  }
}

ReadingDeadline::~ReadingDeadline() {
  if (is_set_) {
    timer_delete(timer_);
  }
}

}  // namespace surfheat::hdf5
