#include "io/mesh/vertex_data.hpp"

#include "io/mesh/columns/column_reader.hpp"

namespace surfheat {

VertexData read_vertex_data(const std::filesystem::path& file, std::optional<std::size_t> vertices,
                            const Metadata& surface_structure) {
  const std::unique_ptr<ColumnReader> reader = open_columns(file, vertices, surface_structure);
  const ColumnLayout& layout = reader->layout();
  VertexData data{std::vector<DataArray>(layout.names.size()), layout.structure, layout.labels,
                  layout.is_listed};
  reader->read(data.columns);
  if (layout.row_numbers && !layout.row_numbers->name.empty()) {
    data.columns.insert(data.columns.begin(), *layout.row_numbers);
  }
  return data;
}

void require_data_fits(const std::filesystem::path& file, const VertexData& data,
                       const Surface& surface) {
  require_columns_fit(file, {.rows = data.columns[0].values.size(), .structure = data.metadata},
                      surface);
}

}  // namespace surfheat
