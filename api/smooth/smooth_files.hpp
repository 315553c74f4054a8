#pragma once

#include <memory>
#include <surfheat/commands.hpp>
#include <vector>

#include "core/context.hpp"
#include "io/mesh/columns/column_output.hpp"
#include "io/mesh/columns/roi_file.hpp"

namespace surfheat {

struct SmoothPaths {
  std::filesystem::path surface;
  std::filesystem::path data;
  std::filesystem::path output;
};

/// The files of `surfheat smooth`, known to belong together.
struct SmoothFiles {
  Surface surface;
  std::unique_ptr<ColumnReader> data;
  /// For each vertex. Empty without an ROI, or CIFTI's list of vertices.
  std::vector<bool> inside;
  ColumnOutput output;
};

/// Reads all but the data's values, and writes nothing. Throws BadInput.
SmoothFiles open_smooth_files(const SmoothPaths& paths, const SmoothOptions& options,
                              Notices& notices);

/// For each vertex, whether it takes part. Empty without an ROI.
Roi roi_of(const SmoothOptions& options, const Surface& surface);

}  // namespace surfheat
