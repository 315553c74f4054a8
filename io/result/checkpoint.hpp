#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/saved_state.hpp"

namespace surfheat {

/// How the file starts.
inline constexpr std::string_view checkpoint_signature = "surfheat checkpoint\n";

/// Rises with any change to the file's layout, or to what its description and state mean. Every
/// earlier version must still be read.
inline constexpr int checkpoint_version = 2;

/// What a run leaves for a later one to go on from. docs/resuming.md gives the layout.
struct Checkpoint {
  /// Of the problem and its input files.
  std::string description;
  /// The frames before this one were written before the checkpoint was.
  std::size_t next_frame = 0;
  /// Empty at the start of the run.
  SavedState state;
  /// Of the history's first rows, so that a resumed run builds only on its own.
  std::vector<double> history_checksums;
};

/// Replaces `file`, whole or not at all. The result beside it reaches the disk first, so that it
/// counts nothing that a power cut can take away.
void write_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint);

/// Throws BadInput if it is damaged, or of a later version.
Checkpoint read_checkpoint(const std::filesystem::path& file);

}  // namespace surfheat
