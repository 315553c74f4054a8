#include "io/mesh/vertex_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "io/image/mgh.hpp"
#include "io/mesh/freesurfer.hpp"
#include "io/mesh/gifti_file.hpp"
#include "io/text/csv.hpp"
#include "io/text/files.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

VertexData read_gifti_data(const fs::path& file) {
  const GiftiFile content = read_gifti_file(file);
  VertexData data{{}, content.structure()};
  for (const GiftiArray& array : content.arrays) {
    const std::size_t width = array.data.components;
    for (std::size_t i = 0; i < width && !array.is_geometry(); ++i) {
      DataArray column{array.data.name + (width > 1 ? fmt::format("_{}", i) : ""),
                       std::vector<double>(array.data.values.size() / width), 1, array.data.type};
      for (std::size_t vertex = 0; vertex < column.values.size(); ++vertex) {
        column.values[vertex] = array.data.values[vertex * width + i];
      }
      data.columns.push_back(std::move(column));
    }
  }
  if (data.columns.empty()) {
    throw InputError(file, "holds a surface, but no per-vertex data");
  }
  return data;
}

/// Each frame is a column. Old files spread the vertices over all three axes.
VertexData read_mgh_columns(const fs::path& file) {
  const MghData content = read_mgh_data(file);
  VertexData data{std::vector<DataArray>(content.size[3])};
  std::visit(
      [&]<class Number>(const RawVector<Number>& values) {
        const std::size_t rows = values.size() / data.columns.size();
        for (std::size_t frame = 0; frame < data.columns.size(); ++frame) {
          const std::span<const Number> column = std::span(values).subspan(frame * rows, rows);
          data.columns[frame].values.assign(column.begin(), column.end());
          data.columns[frame].type =
              std::is_integral_v<Number> ? ScalarType::int32 : ScalarType::float32;
        }
      },
      content.values);
  return data;
}

/// pandas and R number the rows in a first column that has no name.
bool is_row_numbers(const std::vector<CsvColumn>& columns) {
  const std::vector<double>& values = columns[0].values;
  const auto skips = [](double a, double b) { return b != a + 1; };
  return columns.size() > 1 && columns[0].name.empty() && !columns[1].name.empty() &&
         std::ranges::adjacent_find(values, skips) == values.end();
}

VertexData read_table(const fs::path& file) {
  std::vector<CsvColumn> columns = read_csv(file);
  VertexData data;
  for (CsvColumn& column : std::span(columns).subspan(is_row_numbers(columns) ? 1 : 0)) {
    data.columns.push_back({std::move(column.name), std::move(column.values)});
  }
  return data;
}

VertexData read_any(const fs::path& file) {
  const auto is_named = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::any_of(extensions, [&](auto end) { return has_extension(file, end); });
  };
  if (is_freesurfer_curv(file)) {
    return {{read_freesurfer_curv(file)}};
  }
  if (is_named({".gii", ".gii.gz"})) {
    return read_gifti_data(file);
  }
  if (is_named({".mgh", ".mgz", ".mgh.gz"})) {
    return read_mgh_columns(file);
  }
  if (is_named({".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz"})) {
    return read_table(file);
  }
  if (is_named({".dscalar.nii", ".dtseries.nii", ".dlabel.nii"})) {
    throw InputError(file,
                     "is CIFTI, which mixes structures; take out one hemisphere's GIFTI with "
                     "wb_command -cifti-separate");
  }
  throw InputError(file,
                   "is no per-vertex data; the formats are GIFTI (.gii), MGH (.mgh .mgz), text "
                   "(.csv .tsv .txt) and FreeSurfer curv");
}

}  // namespace

VertexData read_vertex_data(const fs::path& file) {
  require_readable(file);
  VertexData data = read_any(file);
  data.metadata.merge(structure_by_name(file));
  const std::size_t rows = data.columns[0].values.size();
  for (std::size_t i = 0; i < data.columns.size(); ++i) {
    DataArray& column = data.columns[i];
    if (column.name.empty()) {
      column.name = fmt::format("column_{}", i + 1);
    }
    if (column.values.size() != rows) {
      throw InputError(file, fmt::format("its first column has {} values, but '{}' has {}", rows,
                                         column.name, column.values.size()));
    }
  }
  return data;
}

void require_data_fits(const fs::path& file, const VertexData& data, const Surface& surface) {
  const std::size_t rows = data.columns[0].values.size();
  if (rows != surface.mesh.points.size()) {
    throw InputError(file, fmt::format("it has values for {} vertices, but the surface has {}",
                                       rows, surface.mesh.points.size()));
  }
  // Only left against right: programs also write "Cortex", "Invalid" and "Other".
  const auto structure_in = [](const Metadata& metadata) {
    const auto found = metadata.find("AnatomicalStructurePrimary");
    const bool has_side = found != metadata.end() &&
                          (found->second.ends_with("Left") || found->second.ends_with("Right"));
    return has_side ? found->second : "";
  };
  const std::string of_data = structure_in(data.metadata);
  const std::string of_surface = structure_in(surface.metadata);
  if (!of_data.empty() && !of_surface.empty() &&
      of_data.ends_with("Left") != of_surface.ends_with("Left")) {
    throw InputError(file, fmt::format("it is data of the other hemisphere: {}, where the surface "
                                       "is {}",
                                       of_data, of_surface));
  }
}

}  // namespace surfheat
