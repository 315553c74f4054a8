#pragma once

#include <filesystem>
#include <vector>

#include "io/mesh/gifti_file.hpp"

namespace surfheat {

/// A region of interest on a surface.
struct Roi {
  /// For each vertex. At least one is inside.
  std::vector<bool> inside;
  /// What the file, or else its name, says of the anatomy.
  Metadata structure;
};

/// Reads a FreeSurfer .label, or one column of per-vertex data, whose values above 0 are inside.
/// Throws BadInput, also if it has not the surface's hemisphere or vertex count.
Roi read_roi(const std::filesystem::path& file, const Surface& surface);

}  // namespace surfheat
