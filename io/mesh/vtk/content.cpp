#include "io/mesh/vtk/content.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/mesh/vtk/cells.hpp"
#include "mesh/input_error.hpp"

namespace surfheat::vtk {
namespace {

bool is_index(double value, std::size_t count) {
  return value >= 0 && value < static_cast<double>(count) && value == std::floor(value);
}

void require_countable(const Content& content, std::size_t count) {
  if (count > std::numeric_limits<Index>::max()) {
    throw InputError(content.file, fmt::format("has {} points or cells, which is too many", count));
  }
}

void require_sizes(const Content& content, const std::vector<DataArray>& arrays, std::size_t count,
                   std::string_view items) {
  for (const DataArray& array : arrays) {
    if (array.components < 1 || array.values.size() != count * array.components) {
      content.fail(fmt::format("array \"{}\" has {} values, but there are {} {}", array.name,
                               array.values.size(), count, items));
    }
  }
}

/// Text stands for the nearest value of its type. Only coordinates keep all their digits.
void round_to_type(std::vector<DataArray>& arrays) {
  for (DataArray& array : arrays) {
    if (array.type == ScalarType::float32) {
      for (double& value : array.values) {
        value = static_cast<float>(value);
      }
    }
  }
}

void append_arrays(const Content& content, std::vector<DataArray>& arrays,
                   const std::vector<DataArray>& of_piece) {
  for (DataArray& array : arrays) {
    const DataArray* more = find_array(of_piece, array.name);
    if (more == nullptr || more->components != array.components) {
      content.fail(fmt::format("array \"{}\" is not the same in every piece", array.name));
    }
    array.values.insert(array.values.end(), more->values.begin(), more->values.end());
  }
}

void spread_over_triangles(DataArray& array, const std::vector<Index>& cells) {
  const std::size_t width = array.components;
  std::vector<double> values(cells.size() * width);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::copy_n(array.values.begin() + cells[i] * width, width, values.begin() + i * width);
  }
  array.values = std::move(values);
}

}  // namespace

void Content::set_points(std::span<const double> coordinates) {
  require_countable(*this, coordinates.size() / 3);
  points.resize(coordinates.size() / 3);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = {coordinates[3 * i], coordinates[3 * i + 1], coordinates[3 * i + 2]};
  }
}

void Content::add_cells(const CellArrays& cells, std::span<const double> types) {
  const std::size_t size = cells.connectivity.size();
  if (cells.offsets.size() != types.size() + 1) {
    fail(fmt::format("it has {} cells, but {} cell types", cells.offsets.size() - 1, types.size()));
  }
  const auto is_offset = [&](double offset) { return is_index(offset, size + 1); };
  if (!std::ranges::all_of(cells.offsets, is_offset) || !std::ranges::is_sorted(cells.offsets) ||
      cells.offsets.front() != 0 || cells.offsets.back() != static_cast<double>(size)) {
    fail(fmt::format("the offsets of its cells do not rise from 0 to {}", size));
  }
  require_countable(*this, cell_types.size() + types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!is_index(types[i], 256)) {
      fail(fmt::format("{} is no cell type", types[i]));
    }
    cell_types.push_back(static_cast<std::uint8_t>(types[i]));
    offsets.push_back(connectivity.size() + static_cast<std::size_t>(cells.offsets[i + 1]));
  }
  connectivity.reserve(connectivity.size() + size);
  for (const double index : cells.connectivity) {
    if (!is_index(index, points.size())) {
      fail(fmt::format("a cell uses point index {}, out of range for {} points", index,
                       points.size()));
    }
    connectivity.push_back(static_cast<Index>(index));
  }
}

void Content::add_cells(const CellArrays& cells, double type_of_all) {
  add_cells(cells, std::vector(cells.offsets.size() - 1, type_of_all));
}

void Content::add_piece(Content piece) {
  require_sizes(piece, piece.point_arrays, piece.points.size(), "points");
  require_sizes(piece, piece.cell_arrays, piece.cell_types.size(), "cells");
  // A process that owned nothing writes a piece without arrays.
  if (piece.points.empty()) {
    return;
  }
  if (piece_count == 0) {
    piece.fields = std::move(fields);
    *this = std::move(piece);
    piece_count = 1;
    return;
  }
  ++piece_count;
  require_countable(*this, points.size() + piece.points.size());
  require_countable(*this, cell_types.size() + piece.cell_types.size());
  for (Index i = 0; i < piece.cell_count(); ++i) {
    for (const Index point : piece.cell(i)) {
      connectivity.push_back(count_of(points) + point);
    }
    offsets.push_back(connectivity.size());
    cell_types.push_back(piece.cell_types[i]);
  }
  points.insert(points.end(), piece.points.begin(), piece.points.end());
  append_arrays(*this, point_arrays, piece.point_arrays);
  append_arrays(*this, cell_arrays, piece.cell_arrays);
}

void Content::fail(const std::string& cause) const {
  throw InputError(file, "is truncated or corrupt: " + cause);
}

Surface to_surface(Content content, Notices& notices) {
  round_to_type(content.point_arrays);
  round_to_type(content.cell_arrays);
  Faces faces = triangulate_cells(content, notices);
  Surface surface{{std::move(content.points), std::move(faces.triangles)},
                  std::move(content.point_arrays),
                  std::move(content.cell_arrays)};
  for (DataArray& array : surface.cell_arrays) {
    spread_over_triangles(array, faces.cells);
  }
  apply_description(content.fields, surface);
  if (!apply_groups(content.fields, surface)) {
    notices.warn(
        fmt::format("{}: its named groups are left out, because the mesh was changed "
                    "after they were stored",
                    content.file.string()));
  }
  for (const std::string& name : content.skipped_arrays) {
    notices.warn(fmt::format("{}: array \"{}\" is left out, because it holds text or bits",
                             content.file.string(), name));
  }
  return surface;
}

}  // namespace surfheat::vtk
