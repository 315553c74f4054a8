#pragma once

// The steps of `run`, which a sweep takes for each of its cases.

#include <optional>
#include <string>
#include <surfheat/commands.hpp>

#include "api/result/result_data.hpp"
#include "api/run/output_folder.hpp"
#include "api/run/run_geometry.hpp"

namespace surfheat {

/// Throws BadInput for options that do not go together. Returns whether the run has a folder.
bool check_run_options(const RunOptions& options);

/// With the context's backend as its last override.
ConfigSource source_of(const Case& problem, const Context& context);

/// Applies the output folder, and has messages name the flags.
void apply_options(const RunOptions& options, const Context& context, Config& config);

struct RunOutcome {
  std::string plan;
  /// Not after a check, nor where no frames were to be kept.
  std::optional<Result> result;
  /// Not after a check, nor for a result that was complete already.
  HistoryTable history;
  std::optional<double> misfit;
  /// As from Measurements.
  std::vector<std::vector<double>> readings;
};

/// `cache` may be null. Bad input throws BadInput, with its file and line.
RunOutcome run_config(Config& config, const RunMode& mode, PendingDevice& device,
                      GeometryCache* cache, Context& context);

}  // namespace surfheat
