#include "io/mesh/columns/roi_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "io/mesh/columns/column_reader.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"
#include "io/text/text_reader.hpp"

namespace surfheat {
namespace {

/// A comment and a count, and then for each member its number, its place and a value.
Roi read_label(const std::filesystem::path& file, const Surface& surface) {
  const std::size_t vertices = surface.mesh.points.size();
  const std::string bytes = read_text(file);
  TextReader text(file, bytes, '#');
  Roi roi{std::vector<bool>(vertices), structure_by_name(file)};
  require_same_hemisphere(file, roi.structure, "the surface", surface.metadata);
  for (std::int64_t left = text.integer(); left > 0; --left) {
    const std::int64_t vertex = text.integer();
    if (vertex < 0) {
      text.fail("it labels a volume's voxels, where a surface's vertices are needed");
    }
    if (std::cmp_greater_equal(vertex, vertices)) {
      text.fail(fmt::format("it lists vertex {}, but the surface has {} vertices, counted from 0",
                            vertex, vertices));
    }
    roi.inside[vertex] = true;
    for (int i = 0; i < 4; ++i) {
      text.number();
    }
  }
  if (!text.word().empty()) {
    text.fail("it lists more vertices than it claims");
  }
  return roi;
}

Roi read_column(const std::filesystem::path& file, const Surface& surface) {
  const std::size_t vertices = surface.mesh.points.size();
  const std::unique_ptr<ColumnReader> reader = open_columns(file, vertices, surface.metadata);
  const ColumnLayout& layout = reader->layout();
  require_columns_fit(file, layout, surface);
  if (layout.names.size() > 1) {
    throw BadInput(file, fmt::format("has {} columns, and an ROI is one", layout.names.size()));
  }
  DataArray column;
  reader->read({&column, 1});
  Roi roi{std::vector<bool>(vertices), layout.structure};
  for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
    roi.inside[vertex] = column.values[vertex] > 0;
  }
  return roi;
}

}  // namespace

Roi read_roi(const std::filesystem::path& file, const Surface& surface) {
  Roi roi = (has_extension(file, ".label") ? read_label : read_column)(file, surface);
  if (std::ranges::none_of(roi.inside, std::identity{})) {
    throw BadInput(file, "the ROI is empty: it lists no vertex, or has no value above 0");
  }
  return roi;
}

}  // namespace surfheat
