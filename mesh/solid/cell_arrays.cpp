#include "mesh/solid/cell_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/parallel.hpp"

namespace surfheat {
namespace {

constexpr int key_columns = 4;
constexpr int shape_columns = 16;

template <class RowOf>
DataArray table_of(const char* name, std::size_t rows, int columns, ScalarType type,
                   const RowOf& row_of) {
  DataArray table{name, std::vector<double>(rows * columns), columns, type};
  parallel_for(rows, [&](std::size_t row) {
    std::ranges::copy(row_of(row), table.values.data() + row * columns);
  });
  return table;
}

std::span<const double> numbers_in(const std::vector<DataArray>& arrays, const char* name) {
  const DataArray* array = find_array(arrays, name);
  return array != nullptr ? array->values : std::span<const double>();
}

Vec3 vector_at(std::span<const double> numbers, std::size_t first) {
  return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

/// Negative, and so out of every range, unless the number is a count.
int count_at(std::span<const double> numbers, std::size_t place) {
  return numbers[place] >= 0 && numbers[place] < 2e9 ? static_cast<int>(numbers[place]) : -1;
}

ImageGrid lattice_in(std::span<const double> numbers) {
  if (numbers.size() != 15) {
    throw BadInput("it has no lattice");
  }
  const ImageGrid lattice{{count_at(numbers, 0), count_at(numbers, 1), count_at(numbers, 2)},
                          vector_at(numbers, 3),
                          {vector_at(numbers, 6), vector_at(numbers, 9), vector_at(numbers, 12)}};
  if (std::ranges::min(lattice.size) < 1 ||
      numbers[0] * numbers[1] * numbers[2] > 16.0 * limits::cells ||
      !std::isnormal(lattice.signed_voxel_volume())) {
    throw BadInput("its lattice is out of range");
  }
  return lattice;
}

}  // namespace

std::vector<DataArray> arrays_of(const SolidCells& cells, bool with_keys) {
  const ImageGrid& lattice = cells.tree.lattice();
  const std::array<Vec3, 5> rows{
      Vec3{1.0 * lattice.size[0], 1.0 * lattice.size[1], 1.0 * lattice.size[2]}, lattice.origin,
      lattice.axes[0], lattice.axes[1], lattice.axes[2]};
  std::vector<DataArray> arrays;
  arrays.push_back(table_of("Lattice", rows.size(), 3, ScalarType::float64, [&](std::size_t i) {
    return std::array{rows[i].x, rows[i].y, rows[i].z};
  }));
  if (with_keys) {
    arrays.push_back(
        table_of("Keys", cells.keys.size(), key_columns, ScalarType::int32, [&](std::size_t i) {
          const auto& [at, level] = cells.keys[i];
          return std::array{at[0], at[1], at[2], level};
        }));
  }
  if (!cells.are_voxels()) {
    arrays.push_back(table_of(
        "Shapes", cells.shapes.size(), shape_columns, ScalarType::float64, [&](std::size_t i) {
          const auto& [share, node, centroid, body, open_sides, is_cut, box] = cells.shapes[i];
          return std::array{
              share,      node.x,     node.y,     node.z,           centroid.x,
              centroid.y, centroid.z, 1.0 * body, 1.0 * open_sides, is_cut ? 1.0 : 0.0,
              box.min.x,  box.min.y,  box.min.z,  box.max.x,        box.max.y,
              box.max.z};
        }));
  }
  return arrays;
}

SolidCells cells_in(const std::vector<DataArray>& arrays) {
  const std::span<const double> keys = numbers_in(arrays, "Keys");
  const std::span<const double> shapes = numbers_in(arrays, "Shapes");
  SolidCells cells;
  cells.keys = tabulate(keys.size() / key_columns, [&](std::size_t i) {
    const std::span<const double> row = keys.subspan(i * key_columns);
    return CellKey{{count_at(row, 0), count_at(row, 1), count_at(row, 2)}, count_at(row, 3)};
  });
  cells.shapes = tabulate(shapes.size() / shape_columns, [&](std::size_t i) {
    const std::span<const double> row = shapes.subspan(i * shape_columns);
    return CellShape{row[0],
                     vector_at(row, 1),
                     vector_at(row, 4),
                     count_at(row, 7),
                     static_cast<std::uint8_t>(count_at(row, 8)),
                     row[9] != 0,
                     {vector_at(row, 10), vector_at(row, 13)}};
  });
  if (cells.keys.empty() || (!cells.are_voxels() && cells.shapes.size() != cells.keys.size())) {
    throw BadInput("it lacks some of its cells");
  }
  cells.tree = tree_of(lattice_in(numbers_in(arrays, "Lattice")), cells.keys);
  return cells;
}

}  // namespace surfheat
