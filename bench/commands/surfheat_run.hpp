#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "bench/commands/scratch_folder.hpp"
#include "bench/result.hpp"
#include "mesh/surface.hpp"

namespace surfheat::bench {

/// Diffusion at 1 mm^2/s for 100 s on a mask's surface.
struct RunSettings {
  std::filesystem::path mask;
  std::optional<double> threshold;
  bool largest_part = false;
  /// A formula of the position.
  std::string initial;
  /// After the one at the start.
  int frames = 1;
  /// "cpu" or "cuda".
  std::string backend = "cpu";
  /// Pins the program to so many cores, and else it has `thread_count()` threads.
  std::optional<int> cores;
};

inline constexpr double run_duration = 100;

struct RunCost {
  /// From the process's start to its end, with the phases of its summary.
  Timing timing;
  Index vertices = 0;
  double peak_host_bytes = 0;
  /// Sampled, and with the context. Other users of the GPU disturb it.
  double peak_gpu_bytes = 0;
};

/// Runs the `surfheat` beside this program. Its result replaces any earlier one in `folder`.
RunCost run_surfheat(const RunSettings& settings, const ScratchFolder& folder);
/// The same for the folder's own run.toml. Only the settings' backend and cores count.
RunCost run_written_config(const RunSettings& settings, const ScratchFolder& folder);

/// Of the latest run in `folder`, with the point arrays "temperature" and "vertex_area".
Surface first_frame(const ScratchFolder& folder);
Surface last_frame(const ScratchFolder& folder);

/// The object "seconds" of a JSON file that a process wrote. What those leave of the process's
/// whole time is the phase "start and exit".
Figures read_phases(const std::filesystem::path& json_file, double whole_seconds);

}  // namespace surfheat::bench
