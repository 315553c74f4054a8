#include "io/mesh/vtk/content.hpp"

#include <fmt/format.h>
#include <vtkCellType.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/buckets.hpp"
#include "core/errors.hpp"
#include "io/mesh/vtk/cells.hpp"
#include "io/mesh/vtk/element_bodies.hpp"

namespace surfheat::vtk {
namespace {

bool is_index(double value, std::size_t count) {
  return value >= 0 && value < static_cast<double>(count) && value == std::floor(value);
}

void require_countable(const Content& content, std::size_t count) {
  if (count > std::numeric_limits<Index>::max()) {
    throw BadInput(content.file, fmt::format("has {} points or cells, which is too many", count));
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

/// `rows` and `more_rows` count the points or cells so far, and those of the piece.
void append_arrays(std::vector<DataArray>& arrays, std::size_t rows,
                   const std::vector<DataArray>& of_piece, std::size_t more_rows) {
  const auto pad = [](DataArray& array, std::size_t count) {
    if (array.values.size() < count * array.components) {
      array.values.resize(count * array.components, std::numeric_limits<double>::quiet_NaN());
      array.type = ScalarType::float64;
    }
  };
  for (const DataArray& more : of_piece) {
    auto array = std::ranges::find_if(arrays, [&](const DataArray& other) {
      return other.name == more.name && other.components == more.components &&
             other.values.size() == rows * other.components;
    });
    if (array == arrays.end()) {
      array = arrays.insert(array, {more.name, {}, more.components, more.type});
      pad(*array, rows);
    }
    array->type = array->type == more.type ? more.type : ScalarType::float64;
    array->values.insert(array->values.end(), more.values.begin(), more.values.end());
  }
  for (DataArray& array : arrays) {
    pad(array, rows + more_rows);
  }
}

void add_points(Content& content, std::span<const double> indices) {
  for (const double index : indices) {
    if (!is_index(index, content.points.size())) {
      content.fail(fmt::format("a cell uses point index {}, out of range for {} points", index,
                               content.points.size()));
    }
    content.connectivity.push_back(static_cast<Index>(index));
  }
}

void add_polyhedron(Content& content, std::span<const double> listed) {
  std::vector<Index>& sizes = content.face_sizes[content.cell_count()];
  std::size_t at = 1;
  while (at < listed.size() && listed[at] >= 1 && is_index(listed[at], listed.size() - at)) {
    sizes.push_back(static_cast<Index>(listed[at]));
    add_points(content, listed.subspan(at + 1, sizes.back()));
    at += 1 + sizes.back();
  }
  if (at != listed.size() || sizes.empty() || listed[0] != count_of(sizes)) {
    throw BadInput(content.file,
                   fmt::format("cell {} is a polyhedron whose faces cannot be read. If the file "
                               "is sound, apply Extract Surface in ParaView and save the result",
                               content.cell_count()));
  }
}

void add_cell(Content& content, int type, std::span<const double> listed) {
  (type == VTK_POLYHEDRON ? add_polyhedron : add_points)(content, listed);
  if ((type == VTK_PIXEL && listed.size() == 4) || (type == VTK_VOXEL && listed.size() == 8)) {
    // These list their corners row by row, not round the face.
    for (auto end = content.connectivity.end();
         end != content.connectivity.end() - std::ssize(listed); end -= 4) {
      std::swap(end[-1], end[-2]);
    }
    type = type == VTK_PIXEL ? VTK_QUAD : VTK_HEXAHEDRON;
  }
  content.cell_types.push_back(static_cast<std::uint8_t>(type));
  content.offsets.push_back(content.connectivity.size());
}

/// A value that the label of a solid's face lacks is taken from the solid.
void spread_over_triangles(DataArray& array, const Faces& faces) {
  const std::size_t width = array.components;
  std::vector<double> values(faces.cells.size() * width);
  for (std::size_t i = 0; i < faces.cells.size(); ++i) {
    const bool lacks = i < faces.solids.size() && std::isnan(array.values[faces.cells[i] * width]);
    const Index cell = lacks ? faces.solids[i] : faces.cells[i];
    std::copy_n(array.values.begin() + cell * width, width, values.begin() + i * width);
  }
  array.values = std::move(values);
}

/// Blocks of one name make one group.
std::vector<Group> groups_of_blocks(const Content& content, const Faces& faces, Notices& notices) {
  const Buckets<Index> triangles_of(content.cell_count(), [&](const auto& put) {
    for (const std::vector<Index>* cells : {&faces.cells, &faces.solids}) {
      for (Index triangle = 0; triangle < count_of(*cells); ++triangle) {
        put((*cells)[triangle], triangle);
      }
    }
  });
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (const Block& block : content.blocks) {
    const auto [place, is_new] = places.emplace(block.name, groups.size());
    std::vector<Index>& members =
        (is_new ? groups.emplace_back(Group{block.name}) : groups[place->second]).triangles;
    for (Index cell = block.begin; cell < block.end; ++cell) {
      members.insert(members.end(), triangles_of[cell].begin(), triangles_of[cell].end());
    }
  }
  for (Group& group : groups) {
    std::vector<Index>& members = group.triangles;
    std::ranges::sort(members);
    members.erase(std::unique(members.begin(), members.end()), members.end());
    if (members.empty()) {
      notices.warn(fmt::format("{}: block \"{}\" is left out, because none of it is on the surface",
                               content.file.string(), group.name));
    }
  }
  std::erase_if(groups, [](const Group& group) { return group.triangles.empty(); });
  return groups;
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
  connectivity.reserve(connectivity.size() + size);
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!is_index(types[i], 256)) {
      fail(fmt::format("{} is no cell type", types[i]));
    }
    add_cell(*this, static_cast<int>(types[i]),
             {cells.connectivity.data() + static_cast<std::size_t>(cells.offsets[i]),
              cells.connectivity.data() + static_cast<std::size_t>(cells.offsets[i + 1])});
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
  if (points.empty()) {
    piece.fields = std::move(fields);
    *this = std::move(piece);
    return;
  }
  require_countable(*this, points.size() + piece.points.size());
  require_countable(*this, cell_types.size() + piece.cell_types.size());
  append_arrays(point_arrays, points.size(), piece.point_arrays, piece.points.size());
  append_arrays(cell_arrays, cell_types.size(), piece.cell_arrays, piece.cell_types.size());
  for (auto& [cell, sizes] : piece.face_sizes) {
    face_sizes[cell_count() + cell] = std::move(sizes);
  }
  for (const std::string& name : piece.skipped_arrays) {
    if (std::ranges::count(skipped_arrays, name) == 0) {
      skipped_arrays.push_back(name);
    }
  }
  for (Index i = 0; i < piece.cell_count(); ++i) {
    for (const Index point : piece.cell(i)) {
      connectivity.push_back(count_of(points) + point);
    }
    offsets.push_back(connectivity.size());
    cell_types.push_back(piece.cell_types[i]);
  }
  points.insert(points.end(), piece.points.begin(), piece.points.end());
}

void Content::fail(const std::string& cause) const {
  throw BadInput(file, "is truncated or corrupt: " + cause);
}

Surface to_surface(Content content, Notices& notices, const MeshReadOptions& options) {
  round_to_type(content.point_arrays);
  round_to_type(content.cell_arrays);
  Faces faces = triangulate_cells(content, options, notices);
  const std::vector<DataArray> inner =
      inside_arrays(content.cell_arrays, faces.solids, faces.triangles.size(), options);
  Surface surface{{std::move(content.points), std::move(faces.triangles)},
                  std::move(content.point_arrays),
                  std::move(content.cell_arrays)};
  for (DataArray& array : surface.cell_arrays) {
    spread_over_triangles(array, faces);
  }
  surface.cell_arrays.insert(surface.cell_arrays.end(), inner.begin(), inner.end());
  apply_description(content.fields, surface);
  if (!content.blocks.empty()) {
    surface.groups = groups_of_blocks(content, faces, notices);
  } else if (!apply_groups(content.fields, surface)) {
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
