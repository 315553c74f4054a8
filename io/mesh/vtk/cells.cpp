#include "io/mesh/vtk/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "io/mesh/vtk/cell_kinds.hpp"
#include "io/mesh/vtk/curved_cells.hpp"
#include "kernels/parallel_sort.hpp"
#include "mesh/buckets.hpp"
#include "mesh/input_error.hpp"
#include "mesh/polygons.hpp"

namespace surfheat::vtk {
namespace {

struct SortedCells {
  std::vector<Index> flat;
  std::vector<Index> solid;
  Index points_and_lines = 0;
};

CellKind kind_of(const Content& content, Index cell) {
  return kind_of_cell(content.cell_types[cell], content.cell(cell).size());
}

/// Leaves out the copies that a piece keeps of its neighbours' cells: bit 0 of vtkGhostType.
SortedCells sort_cells(const Content& content) {
  const DataArray* ghosts = find_array(content.cell_arrays, "vtkGhostType");
  SortedCells sorted;
  for (Index cell = 0; cell < content.cell_count(); ++cell) {
    if (ghosts != nullptr && std::fmod(ghosts->values[cell], 2) == 1) {
      continue;
    }
    const CellRole role = kind_of(content, cell).role;
    if (role == CellRole::unsupported) {
      throw InputError(
          content.file,
          fmt::format("cell {} has VTK type {} and {} points, which cannot be read. If "
                      "the file is sound, apply Extract Surface in ParaView and save "
                      "the result",
                      cell, content.cell_types[cell], content.cell(cell).size()));
    }
    if (role == CellRole::point_or_line) {
      ++sorted.points_and_lines;
    } else {
      (role == CellRole::solid ? sorted.solid : sorted.flat).push_back(cell);
    }
  }
  return sorted;
}

void add_flat_cells(const Content& content, const std::vector<Index>& cells, Faces& faces) {
  CurvedCells curved(content);
  faces.triangles.reserve(faces.triangles.size() + cells.size());
  for (const Index cell : cells) {
    const std::span<const Index> nodes = content.cell(cell);
    const CellKind kind = kind_of(content, cell);
    if (kind.role == CellRole::strip) {
      triangulate_strip(nodes, faces.triangles);
    } else if (kind.role == CellRole::curved_face) {
      curved.triangulate(cell, faces.triangles);
    } else if (kind.in_rows) {
      const std::array round{nodes[0], nodes[1], nodes[3], nodes[2]};
      triangulate_polygon(content.points, round, faces.triangles);
    } else {
      triangulate_polygon(content.points, nodes, faces.triangles);
    }
    faces.cells.resize(faces.triangles.size(), cell);
  }
}

/// Each piece has its own copy of the points where pieces meet, so the cut would count as boundary.
void share_points_between_pieces(Content& content) {
  using Key = std::array<std::uint64_t, 3>;
  std::vector<std::pair<Key, Index>> places(content.points.size());
  for (Index i = 0; i < count_of(places); ++i) {
    // Adding zero turns -0 into 0.
    places[i] = {std::bit_cast<Key>(content.points[i] + Vec3{}), i};
  }
  parallel_sort(places);
  std::vector<Index> first(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const bool repeats = i > 0 && places[i].first == places[i - 1].first;
    first[places[i].second] = repeats ? first[places[i - 1].second] : places[i].second;
  }
  for (Index& point : content.connectivity) {
    point = first[point];
  }
}

VolumeCell volume_cell(const Content& content, Index cell) {
  const CellKind kind = kind_of(content, cell);
  VolumeCell solid{kind.shape};
  std::copy_n(content.cell(cell).begin(), corner_count(kind.shape), solid.corners.begin());
  if (kind.in_rows) {
    std::swap(solid.corners[2], solid.corners[3]);
    std::swap(solid.corners[6], solid.corners[7]);
  }
  return solid;
}

Faces boundary_of(const Content& content, const std::vector<Index>& cells) {
  std::vector<VolumeCell> solids(cells.size());
  parallel_for(cells.size(), [&](std::size_t i) { solids[i] = volume_cell(content, cells[i]); });
  const VolumeBoundary boundary = volume_boundary(content.points, solids);
  CurvedCells curved(content);
  Faces faces;
  for (std::size_t begin = 0, end = 0; begin < boundary.cells.size(); begin = end) {
    const Index solid = boundary.cells[begin];
    while (end < boundary.cells.size() && boundary.cells[end] == solid) {
      ++end;
    }
    const auto outline = std::span(boundary.triangles).subspan(begin, end - begin);
    if (count_of(content.cell(cells[solid])) > corner_count(solids[solid].shape)) {
      curved.triangulate_faces(cells[solid], outline, faces.triangles);
    } else {
      faces.triangles.insert(faces.triangles.end(), outline.begin(), outline.end());
    }
    faces.cells.resize(faces.triangles.size(), cells[solid]);
  }
  return faces;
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

Faces triangulate_cells(Content& content, Notices& notices) {
  SortedCells cells = sort_cells(content);
  Faces faces;
  if (!cells.solid.empty()) {
    if (content.piece_count > 1) {
      share_points_between_pieces(content);
    }
    faces = boundary_of(content, cells.solid);
    take_labels(content, cells.flat, faces);
    cells.flat = shells_among(content, cells);
    notices.note(
        fmt::format("{}: took the boundary of its {} volume cells; only the surface is "
                    "simulated, not the solid",
                    content.file.string(), cells.solid.size()));
  }
  add_flat_cells(content, cells.flat, faces);
  if (cells.points_and_lines > 0) {
    notices.note(fmt::format("{}: left out {} cells that are points or lines",
                             content.file.string(), cells.points_and_lines));
  }
  return faces;
}

}  // namespace surfheat::vtk
