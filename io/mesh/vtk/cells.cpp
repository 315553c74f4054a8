#include "io/mesh/vtk/cells.hpp"

#include <fmt/format.h>
#include <vtkCellType.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/buckets.hpp"
#include "core/errors.hpp"
#include "io/mesh/vtk/boundary.hpp"
#include "io/mesh/vtk/element_bodies.hpp"
#include "mesh/polygons.hpp"

namespace surfheat::vtk {
namespace {

struct SortedCells {
  std::vector<Index> flat;
  std::vector<Index> solid;
  Index points_and_lines = 0;
};

/// Leaves out the copies that a piece keeps of its neighbours' cells, and hidden cells.
SortedCells sort_cells(const Content& content, CellShapes& shapes) {
  const DataArray* flags = find_array(content.cell_arrays, "vtkGhostType");
  const DataArray* levels = find_array(content.cell_arrays, "vtkGhostLevels");
  const auto has_flag = [&](Index cell, double flag) {
    return flags != nullptr && std::fmod(flags->values[cell], 2 * flag) >= flag;
  };
  constexpr double duplicate = 1;
  constexpr double hidden = 32;
  SortedCells sorted;
  for (Index cell = 0; cell < content.cell_count(); ++cell) {
    if (has_flag(cell, duplicate) || has_flag(cell, hidden) ||
        (levels != nullptr && levels->values[cell] > 0)) {
      continue;
    }
    const std::optional<int> dimension = shapes.dimension(cell);
    if (!dimension) {
      throw BadInput(content.file,
                     fmt::format("cell {} has VTK type {} and {} points, which cannot be read. If "
                                 "the file is sound, apply Extract Surface in ParaView and save "
                                 "the result",
                                 cell, content.cell_types[cell], content.cell(cell).size()));
    }
    if (*dimension < 2) {
      ++sorted.points_and_lines;
    } else {
      (*dimension == 3 ? sorted.solid : sorted.flat).push_back(cell);
    }
  }
  return sorted;
}

void add_flat_cells(const Content& content, CellShapes& shapes, const std::vector<Index>& cells,
                    Faces& faces) {
  faces.triangles.reserve(faces.triangles.size() + cells.size());
  for (const Index cell : cells) {
    if (content.cell_types[cell] == VTK_TRIANGLE_STRIP) {
      triangulate_strip(content.cell(cell), faces.triangles);
    } else if (shapes.is_curved(cell)) {
      shapes.triangulate(cell, std::nullopt, faces.triangles);
    } else {
      triangulate_polygon(content.points, content.cell(cell), faces.triangles);
    }
    faces.cells.resize(faces.triangles.size(), cell);
  }
}

Faces boundaries_of_bodies(const Content& content, CellShapes& shapes,
                           const std::vector<Index>& solids, const MeshReadOptions& options) {
  std::vector<Index> groups(content.cell_count(), no_index);
  for (const Index solid : solids) {
    groups[solid] = 0;
  }
  // Blocks may nest, so each adds to what the earlier ones have told.
  std::map<std::pair<Index, std::string>, Index> numbers;
  for (const Block& block : content.blocks) {
    for (Index& group : std::span(groups).subspan(block.begin, block.end - block.begin)) {
      group = group == no_index
                  ? group
                  : numbers.try_emplace({group, block.name}, count_of(numbers) + 1).first->second;
    }
  }
  const std::vector<Index> bodies = number_bodies(
      content.file, content.cell_count(), [&](Index cell) { return groups[cell]; },
      content.cell_arrays, options);
  std::map<Index, std::vector<Index>> by_body;
  for (const Index solid : solids) {
    by_body[bodies[solid]].push_back(solid);
  }
  Faces all;
  for (const auto& [body, members] : by_body) {
    const Faces own = boundary_of(content, shapes, members);
    all.triangles.insert(all.triangles.end(), own.triangles.begin(), own.triangles.end());
    all.cells.insert(all.cells.end(), own.cells.begin(), own.cells.end());
  }
  return all;
}

/// Meshers add flat cells on a solid's boundary to label it. Their data wins over the solid's.
void take_labels(const Content& content, const std::vector<Index>& flat, Faces& faces) {
  const Buckets<Index> cells_at(count_of(content.points), [&](const auto& put) {
    for (const Index cell : flat) {
      for (const Index point : content.cell(cell)) {
        put(point, cell);
      }
    }
  });
  for (std::size_t i = 0; i < faces.triangles.size(); ++i) {
    const Triangle& triangle = faces.triangles[i];
    for (const Index cell : cells_at[triangle[0]]) {
      if (std::ranges::binary_search(cells_at[triangle[1]], cell) &&
          std::ranges::binary_search(cells_at[triangle[2]], cell)) {
        faces.cells[i] = cell;
      }
    }
  }
}

/// The flat cells that stand away from the solid, such as fins, and not on or inside it.
std::vector<Index> shells_among(const Content& content, const SortedCells& cells) {
  std::vector<bool> in_solid(content.points.size());
  for (const Index cell : cells.solid) {
    for (const Index point : content.cell(cell)) {
      in_solid[point] = true;
    }
  }
  std::vector<Index> shells = cells.flat;
  std::erase_if(shells, [&](Index cell) {
    return std::ranges::all_of(content.cell(cell), [&](Index point) { return in_solid[point]; });
  });
  return shells;
}

}  // namespace

Faces triangulate_cells(Content& content, const MeshReadOptions& options, Notices& notices) {
  CellShapes shapes(content);
  SortedCells cells = sort_cells(content, shapes);
  Faces faces;
  if (!cells.solid.empty()) {
    share_points(content, cells.solid);
    faces = options.splits_bodies ? boundaries_of_bodies(content, shapes, cells.solid, options)
                                  : boundary_of(content, shapes, cells.solid);
    faces.solids = faces.cells;
    take_labels(content, cells.flat, faces);
    cells.flat = shells_among(content, cells);
  }
  if (!cells.solid.empty() && !options.splits_bodies) {
    notices.note(
        fmt::format("{}: took the boundary of its {} volume cells; only the surface is "
                    "simulated, not the solid",
                    content.file.string(), cells.solid.size()));
  }
  add_flat_cells(content, shapes, cells.flat, faces);
  if (cells.points_and_lines > 0) {
    notices.note(fmt::format("{}: left out {} cells that are points or lines",
                             content.file.string(), cells.points_and_lines));
  }
  return faces;
}

}  // namespace surfheat::vtk
