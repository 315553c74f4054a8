#pragma once

// What the program adds to a sweep: MPI's ranks, and processes of their own for cases that crash.

#include <string>
#include <surfheat/commands.hpp>

#include "api/sweep/team.hpp"

namespace surfheat {

/// The whole sweep, as a single process or rank 0 sees it. `ranks` may be null. If not, the caller
/// dismisses the team afterwards.
SweepResult lead_sweep(const Case& problem, const SweepOptions& options, Ranks* ranks,
                       const Isolation& isolation, Context& context);

/// For the process that an Isolation starts.
CaseResult run_one_case(const Case& problem, const SweepOptions& options, std::size_t index,
                        Context& context);

}  // namespace surfheat
