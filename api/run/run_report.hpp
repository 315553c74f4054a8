#pragma once

#include <string>

#include "io/config/config.hpp"
#include "sim/simulation.hpp"

namespace surfheat {

struct HistoryTable;

/// What there is to say about a run.
struct RunFacts {
  const Config& config;
  const Surface& surface;
  /// Of the file, or of a mask's surface.
  Index input_vertices;
  const Device& device;
  const Simulation& simulation;
};

/// A few lines for a person.
std::string plan_text(const RunFacts& run, bool has_folder);

/// summary.json, up to the history's last row. `failure` is the cause, where `status` is "failed".
std::string summary_json(const RunFacts& run, const HistoryTable& history,
                         const std::string& status, const std::string& failure, PhaseClock& clock);

}  // namespace surfheat
