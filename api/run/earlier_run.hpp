#pragma once

#include <optional>
#include <vector>

#include "io/config/config.hpp"
#include "io/result/checkpoint.hpp"

namespace surfheat {

/// The run in an output folder, as far as it has come.
struct EarlierRun {
  /// It describes the run as it will go on.
  Checkpoint checkpoint;
  /// Nothing is left to do.
  bool is_complete = false;
  bool is_extended = false;
  /// As for a Continuation.
  std::size_t synced_frames = 0;
  /// The history's rows before the checkpoint's next frame.
  std::vector<std::vector<double>> history;
  /// One that holds a frame, and so the mesh. Empty if none does.
  std::filesystem::path result_file;
};

/// Compares the result in the config's output folder with the config, and gives the config the
/// times with which that run goes on. Empty if there is no result. It changes no file.
///
/// Throws SettingError, naming the key, if the problem or an input file has changed, and a plain
/// BadInput if the result cannot be continued for another reason.
std::optional<EarlierRun> find_earlier_run(Config& config, Notices& notices);

}  // namespace surfheat
