#pragma once

#include "app/commands.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {

struct SweepOptions {
  /// Its output is the folder that holds the cases' folders.
  RunOptions run;
  bool resume = false;
  /// Whether --threads was given. If not, the ranks of a node share its cores.
  bool has_thread_count = false;
};

/// Throws std::runtime_error at the end if a case failed. Under a launcher every rank throws the
/// same kind of error, which one has printed, and the console is then muted.
void sweep_command(const SweepOptions& options, Console& console);

/// Under a launcher, has one rank print a fault of the command line, and mutes the console.
void report_usage_once(const InputError& error, Console& console);

}  // namespace surfheat
