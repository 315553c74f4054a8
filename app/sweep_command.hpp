#pragma once

#include <surfheat/commands.hpp>

#include "app/console.hpp"

namespace surfheat {

/// Throws at the end if a case failed. Under a launcher every rank throws the same kind of error,
/// which one has printed, and the console is then muted.
void sweep_command(const Case& problem, const SweepOptions& options, Console& console);

/// Under a launcher, has one rank print a fault of the command line, and mutes the console.
void report_usage_once(const BadInput& error, Console& console);

}  // namespace surfheat
