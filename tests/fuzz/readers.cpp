#include "tests/fuzz/readers.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <stdexcept>
#include <string>

#include "core/errors.hpp"
#include "io/config/sweep.hpp"
#include "io/image/image_file.hpp"
#include "io/mesh/columns/roi_file.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/mesh/vertex_data.hpp"
#include "io/points/point_list.hpp"
#include "io/result/checkpoint.hpp"
#include "io/result/history.hpp"
#include "io/text/checksum.hpp"
#include "io/text/column_units.hpp"
#include "io/text/csv.hpp"
#include "io/text/files.hpp"
#include "sim/model/expression.hpp"

namespace surfheat::fuzz {
namespace {

namespace fs = std::filesystem;

void require(bool holds, const char* contract) {
  if (!holds) {
    throw std::logic_error(std::string("a reader broke its contract: ") + contract);
  }
}

template <class Items, class Size>
bool are_equally_long(const Items& items, const Size& size_of) {
  return std::ranges::all_of(
      items, [&](const auto& item) { return size_of(item) == size_of(items.front()); });
}

constexpr auto value_count = [](const auto& column) { return column.values.size(); };

void mesh(const fs::path& file) {
  Notices silent;
  const TriangleMesh read = read_mesh(file, silent).mesh;
  require(!read.triangles.empty(), "there is a triangle");
  for (Index triangle = 0; triangle < read.triangle_count(); ++triangle) {
    require(std::ranges::all_of(read.corners(triangle), is_finite), "corners are finite");
  }
}

void image(const fs::path& file) {
  Notices silent;
  const Image read = read_image(file, silent);
  require(!read.layers.empty() && read.grid.voxel_count() > 0, "there is a voxel");
  require(is_finite(read.grid.position({1, 1, 1})), "the grid is finite");
  for (const Voxels& layer : read.layers) {
    require(std::visit([](const auto& values) { return values.size(); }, layer) ==
                read.grid.voxel_count(),
            "each layer fills the grid");
  }
  for (const Segment& segment : read.segments) {
    require(segment.layer >= 0 && segment.layer < std::ssize(read.layers),
            "each segment's layer exists");
  }
}

void table(const fs::path& file) {
  const std::vector<CsvColumn> columns = read_labelled_csv(file, {}).columns;
  require(!columns.empty() && are_equally_long(columns, value_count), "columns are equally long");
  try {
    for (const CsvColumn& column : columns) {
      values_in({"W", parse_unit("W")}, column);
    }
  } catch (const BadInput& error) {
    throw BadInput(file, error.what());
  }
}

/// Tables are read otherwise when their rows match a surface's vertices.
constexpr std::size_t vertices = 4;

void columns(const fs::path& file) {
  const VertexData data = read_vertex_data(file, vertices);
  require(!data.columns.empty() && are_equally_long(data.columns, value_count),
          "columns are equally long");
  require(data.is_listed.empty() || data.is_listed.size() == value_count(data.columns.front()),
          "each vertex is listed or not");
}

void roi(const fs::path& file) {
  const Surface square{{{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}, {{0, 1, 2}, {0, 2, 3}}}};
  const std::vector<bool> inside = read_roi(file, square).inside;
  require(inside.size() == vertices && std::ranges::count(inside, true) > 0, "a vertex is inside");
}

void points(const fs::path& file) {
  const PointList list = read_points(file);
  require(list.labels.empty() || list.labels.size() == list.points.size(), "a label a point");
}

/// The first and the last case, which for a plain config are the config itself.
void config(const fs::path& file) {
  Notices silent;
  const Sweep sweep({file}, silent);
  require(!sweep.names().empty(), "there is a case");
  for (const std::size_t index : {std::size_t{0}, sweep.names().size() - 1}) {
    require(sweep.values(index).size() == sweep.keys().size(), "a value a key");
    sweep.config(index, silent);
  }
}

/// The interpreter checks nothing, so it is ASan that sees code which overruns its stack.
void expression(const fs::path& file) {
  using enum Variable;
  try {
    const Expression formula(read_bytes(file), {x, y, z, nx, ny, nz, time, temperature});
    const double value = formula({{1, 2, 3}, {0, 0, 1}, 4, 5});
    const double elsewhere = formula({});
    require(!formula.is_constant() || value == elsewhere || std::isnan(value), "a constant is");
  } catch (const BadInput& error) {
    throw BadInput(file, error.what());
  }
}

/// The checksum is mended first, or no changed file would get past it.
void checkpoint(const fs::path& file) {
  std::string bytes = read_bytes(file);
  bytes.resize(bytes.size() - std::min(bytes.size(), sizeof(std::uint32_t)));
  const std::uint32_t sum = checksum(bytes);
  bytes += bytes_in(std::span(&sum, 1));
  write_bytes(file, bytes);
  read_checkpoint(file);
}

void history(const fs::path& file) {
  require(are_equally_long(read_history(file, SIZE_MAX), std::ranges::size),
          "rows are equally long");
}

}  // namespace

Reader find_reader(std::string_view name) {
  static const std::map<std::string_view, Reader> readers{{"mesh", mesh},
                                                          {"image", image},
                                                          {"table", table},
                                                          {"columns", columns},
                                                          {"roi", roi},
                                                          {"points", points},
                                                          {"config", config},
                                                          {"expression", expression},
                                                          {"checkpoint", checkpoint},
                                                          {"history", history}};
  const auto found = readers.find(name);
  return found == readers.end() ? nullptr : found->second;
}

}  // namespace surfheat::fuzz
