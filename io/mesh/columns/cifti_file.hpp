#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/mesh/columns/nifti_start.hpp"
#include "io/mesh/gifti_file.hpp"

namespace surfheat {

/// A dense CIFTI-2 file, and the part of it that lies on one surface. The values are a row for each
/// vertex or voxel, structure after structure, and a row holds a number for each map.
struct CiftiFile {
  /// Takes the structure that `surface` names, or else the only one with that many vertices. Throws
  /// BadInput.
  CiftiFile(const std::filesystem::path& file, std::optional<std::size_t> vertices,
            const Metadata& surface);

  /// `count` numbers from the one at `first` on, scaled. Threads may call it side by side.
  std::vector<double> read(std::size_t first, std::size_t count) const;
  /// The same, as they are stored.
  std::string stored(std::size_t first, std::size_t count) const;

  FrameStream stream;
  NiftiStart start;
  std::size_t rows = 0;
  /// ".dscalar.nii", ".dtseries.nii" or ".dlabel.nii".
  std::string extension;
  /// One for each map. Those of a series are empty.
  std::vector<std::string> names;
  /// One table for each map of labels.
  std::vector<std::vector<LabelName>> labels;

  /// As GIFTI spells it: "CortexLeft".
  std::string structure;
  std::size_t surface_vertices = 0;
  std::size_t first_row = 0;
  /// For each of the structure's rows. No two are the same.
  std::vector<std::size_t> row_vertices;
};

}  // namespace surfheat
