#pragma once

#include "api/run/run.hpp"
#include "api/run/run_report.hpp"
#include "core/context.hpp"
#include "sim/adaptation/adaptive_run.hpp"

namespace surfheat {

// Each runs the simulation, shows its progress, and gives `outcome` the history. Each returns
// false, and leaves no result, if the mesh has proved too coarse and can be refined.

/// With checkpoints. However the run ends, its frames so far are written, the last is drawn, and
/// then comes summary.json.
bool record_in_folder(const RunFacts& run, AdaptiveRun& adaptive, OutputFolder& folder,
                      PhaseClock& clock, Context& context, RunOutcome& outcome);

/// With `keeps_frames`, `outcome` gets the result too, which takes the run's surface away.
bool record_in_memory(const RunFacts& run, AdaptiveRun& adaptive, bool keeps_frames,
                      PhaseClock& clock, Context& context, RunOutcome& outcome);

}  // namespace surfheat
