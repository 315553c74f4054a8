#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/config/columns.hpp"
#include "io/config/held_input.hpp"
#include "io/text/column_units.hpp"
#include "mesh/mask/selection.hpp"

namespace surfheat {

/// `{ file }`: a number for each vertex of the geometry, for the Value with this key.
struct VertexFile {
  std::string key;
  std::filesystem::path file;
  /// Empty where the user did not say.
  std::optional<ColumnChoice> column;
  /// A table of text may name another.
  WantedUnit unit;
};

/// Becomes the geometry's array of this name: of its vertices or its triangles, as the length
/// tells.
struct HeldArray {
  std::string key;
  Held held;
};

/// `{ image }`, for the Value with this key.
struct ImageValue {
  std::string key;
  std::filesystem::path file;
  /// As in GeometrySource.
  Held held;
};

/// The `image` of the region with this name. No labels mean every non-zero voxel.
struct ImageRegion {
  std::string name;
  std::filesystem::path file;
  std::vector<LabelChoice> labels;
  Held held;
};

/// The `file` of the region with this name.
struct VertexRegion {
  std::string name;
  VertexFile source;
  /// At most one of the two is given.
  std::vector<LabelChoice> labels;
  std::vector<double> values;

  /// Every vertex with a value above 0.
  bool takes_all() const { return labels.empty() && values.empty(); }
};

/// The files of a config that mean something only beside the geometry.
struct PendingInputs {
  std::vector<HeldArray> arrays;
  std::vector<VertexFile> vertex_files;
  std::vector<ImageValue> image_values;
  std::vector<ImageRegion> image_regions;
  std::vector<VertexRegion> vertex_regions;
  /// By key: all files that the config names, with the geometry and those that are read already.
  std::map<std::string, std::filesystem::path> files;
};

}  // namespace surfheat
