#pragma once

#include "app/console.hpp"
#include "app/run/output_folder.hpp"
#include "app/run/run_report.hpp"
#include "sim/adaptation/adaptive_run.hpp"

namespace surfheat {

/// Runs the simulation into its output folder, with checkpoints, and shows the progress. However
/// the run ends, its frames so far are written, the last is drawn, and then comes summary.json.
/// Returns false, and leaves no result, if the mesh has proved too coarse and can be refined.
bool record_run(const RunFacts& run, AdaptiveRun& adaptive, OutputFolder& folder, PhaseClock& clock,
                Console& console);

}  // namespace surfheat
