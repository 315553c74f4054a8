#pragma once

#include "app/console.hpp"

namespace surfheat {

/// Parses the arguments, and runs the command that they name.
void run_command_line(int argc, const char* const* argv, Console& console);

}  // namespace surfheat
