#include <csignal>
#include <exception>
#include <new>

#include "app/commands.hpp"
#include "app/interruption.hpp"
#include "io/hdf5/crash_guard.hpp"
#include "mesh/input_error.hpp"

namespace {

enum ExitStatus { done = 0, failed = 1, bad_input = 2 };

}  // namespace

int main(int argc, char** argv) {
  // A write beyond `ulimit -f` then fails as on a full disk, and does not kill the program.
  std::signal(SIGXFSZ, SIG_IGN);
  surfheat::handle_interruptions();
  surfheat::hdf5::exit_on_reading_crash(bad_input);
  surfheat::Console console;
  try {
    surfheat::run_command_line(argc, argv, console);
    return done;
  } catch (const surfheat::InputError& error) {
    console.error(error.what());
    return bad_input;
  } catch (const surfheat::Interrupted&) {
    console.error(surfheat::interrupted_message);
    return surfheat::interrupted_status;
  } catch (const std::bad_alloc&) {
    console.error("out of memory");
    return failed;
  } catch (const std::exception& error) {
    console.error(error.what());
    return failed;
  }
}
