#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/mesh/gifti_file.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Values for the vertices of a surface that is in another file.
struct VertexData {
  /// At least one. Each has a name, one component, and as many values as the others.
  std::vector<DataArray> columns;
  /// What the file says of the anatomy, with the keys of `Surface::metadata`.
  std::map<std::string, std::string> metadata;
  /// As in ColumnLayout.
  std::vector<std::vector<LabelName>> labels;
  std::vector<bool> is_listed;
};

/// All that `open_columns` gives, and a column of row numbers if it has a name. Throws BadInput.
VertexData read_vertex_data(const std::filesystem::path& file,
                            std::optional<std::size_t> vertices = {},
                            const Metadata& surface_structure = {});

/// Throws BadInput unless the data of `file` has a value for each vertex of `surface`, and is not
/// known to be of the other hemisphere.
void require_data_fits(const std::filesystem::path& file, const VertexData& data,
                       const Surface& surface);

}  // namespace surfheat
