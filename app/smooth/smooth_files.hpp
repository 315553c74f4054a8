#pragma once

#include <memory>
#include <vector>

#include "app/smooth/smooth_command.hpp"
#include "io/mesh/columns/column_output.hpp"
#include "mesh/notices.hpp"

namespace surfheat {

/// The files of `surfheat smooth`, known to belong together.
struct SmoothFiles {
  Surface surface;
  std::unique_ptr<ColumnReader> data;
  /// For each vertex. Empty without an ROI, or CIFTI's list of vertices.
  std::vector<bool> inside;
  ColumnOutput output;
};

/// Reads all but the data's values, and writes nothing. Throws InputError.
SmoothFiles open_smooth_files(const SmoothOptions& options, Notices& notices);

}  // namespace surfheat
