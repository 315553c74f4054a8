#include "io/mesh/vertex_data.hpp"

#include "io/mesh/columns/column_reader.hpp"
#include "io/mesh/hemisphere.hpp"

namespace surfheat {

VertexData read_vertex_data(const std::filesystem::path& file) {
  const std::unique_ptr<ColumnReader> reader = open_columns(file);
  const ColumnLayout& layout = reader->layout();
  VertexData data{std::vector<DataArray>(layout.names.size()), layout.structure};
  reader->read(data.columns);
  return data;
}

void require_data_fits(const std::filesystem::path& file, const VertexData& data,
                       const Surface& surface) {
  require_vertex_count(file, {.rows = data.columns[0].values.size()}, surface.mesh.points.size());
  require_same_hemisphere(file, data.metadata, "the surface", surface.metadata);
}

}  // namespace surfheat
