#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>
#include <tuple>

#include "app/command_line.hpp"

namespace {

enum ExitStatus { done = 0, failed = 1, bad_input = 2, interrupted = 130 };

constexpr const char* interrupted_message =
    "interrupted; a run keeps every frame so far, and --resume goes on from there";

/// Set before the handler is, and never destroyed.
surfheat::Console* console = nullptr;

/// Ctrl-C or SIGTERM ends the process at once, unless the command has files to finish. A second one
/// does so in any case. All that it calls is safe in a handler.
void on_signal(int /*signal*/) {
  // `timeout` and some schedulers signal the process and then its group, which is one request.
  constexpr std::chrono::milliseconds echo{500};
  surfheat::Stop& stop = console->stop();
  if (stop.needs_unwinding() && !(stop.age() > echo)) {
    stop.request();
    return;
  }
  stop.remove_litter();
  for (const std::string_view text : {"\nerror: ", interrupted_message, "\n"}) {
    std::ignore = write(STDERR_FILENO, text.data(), text.size());
  }
  _exit(interrupted);
}

void handle_signals() {
  // A write beyond `ulimit -f` then fails as on a full disk, and does not kill the program.
  std::signal(SIGXFSZ, SIG_IGN);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

ExitStatus run_and_report(int argc, char** argv) {
  try {
    surfheat::run_command_line(argc, argv, *console);
    return done;
  } catch (const surfheat::BadInput& error) {
    console->error(error.what());
    return bad_input;
  } catch (const surfheat::Interrupted&) {
    console->error(interrupted_message);
    return interrupted;
  } catch (const std::bad_alloc&) {
    console->error("out of memory");
    return failed;
  } catch (const std::exception& error) {
    console->error(error.what());
    return failed;
  }
}

}  // namespace

int main(int argc, char** argv) {
  // All work is in one stream, and seven more queues would add 0.1 s to CUDA's start and end.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
  console = new surfheat::Console;
  handle_signals();
  const ExitStatus status = run_and_report(argc, argv);
  // The work is over, so a late signal must not change the status.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  return status;
}
