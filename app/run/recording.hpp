#pragma once

#include "app/console.hpp"
#include "app/run/output_folder.hpp"
#include "app/run/run_report.hpp"

namespace surfheat {

/// Runs the simulation into its output folder, with checkpoints, and shows the progress. However
/// the run ends, its frames so far are written, the last is drawn, and then comes summary.json.
void record_run(const RunFacts& run, Simulation& simulation, OutputFolder& folder,
                PhaseClock& clock, Console& console);

}  // namespace surfheat
