#pragma once

#include <string>

#include "io/config/config.hpp"

namespace surfheat {

/// All that decides a run's answer, as JSON for its checkpoint: the settings, the frames' times,
/// and a digest of each input file. Where the files lie and where the run takes place do not count.
std::string describe_run(const Config& config);

/// A checksum of the description as it first was, which an extension keeps. The frames bear it too.
std::string run_id_in(const std::string& description);

struct ContinuedRun {
  std::string description;
  /// Whether it ends later than the earlier run.
  bool is_extended = false;
};

/// Compares `config` with the description of an earlier run, and gives it the times with which that
/// run goes on: its frames, and any later ones at the same spacing. Throws SettingError, naming the
/// key and the change, if the problem or an input file is another.
ContinuedRun continue_run(const std::string& earlier_description, Config& config);

}  // namespace surfheat
