#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "io/mesh/read_options.hpp"
#include "io/mesh/vtk/field_data.hpp"
#include "mesh/surface.hpp"

namespace surfheat::vtk {

/// VTK's cell types for PolyData's four lists, in the order that cell data follows: vertices,
/// lines, polygons, strips.
inline constexpr std::array<double, 4> poly_data_types{2, 4, 7, 6};

/// The cell array with the degrees of Lagrange cells, if they differ from axis to axis.
inline constexpr const char* degrees_array = "HigherOrderDegrees";

/// A named range of cells.
struct Block {
  std::string name;
  Index begin = 0;
  Index end = 0;
};

/// Cells as a file lists them. Cell i has the points from `offsets[i]` up to `offsets[i + 1]`. A
/// polyhedron has instead its number of faces, and then for each its number of points and those.
struct CellArrays {
  std::vector<double> offsets{0};
  std::vector<double> connectivity;
};

/// What a file of VTK's family holds, in VTK's terms. Every reader fills one. The functions check
/// what they are given, and throw BadInput.
struct Content {
  std::filesystem::path file;
  std::vector<Vec3> points;
  std::vector<std::uint8_t> cell_types;
  std::vector<std::size_t> offsets{0};
  std::vector<Index> connectivity;
  std::vector<DataArray> point_arrays;
  std::vector<DataArray> cell_arrays;
  FieldData fields;
  /// Point and cell arrays that hold no numbers.
  std::vector<std::string> skipped_arrays;
  /// By cell, the sizes of a polyhedron's faces. Its points are those of one face after another.
  std::map<Index, std::vector<Index>> face_sizes;
  std::vector<Block> blocks;
  /// Whether Lagrange hexahedra list their points as before VTK 9.
  bool has_old_node_order = false;

  Index cell_count() const { return count_of(cell_types); }
  std::span<const Index> cell(Index index) const {
    return {connectivity.data() + offsets[index], connectivity.data() + offsets[index + 1]};
  }

  void set_points(std::span<const double> coordinates);
  /// Call it after `set_points`. `types` has one for each cell.
  void add_cells(const CellArrays& cells, std::span<const double> types);
  void add_cells(const CellArrays& cells, double type_of_all);
  /// Appends one partition of the file, which numbers its points from 0. An array that only some
  /// pieces have is NaN in the others.
  void add_piece(Content piece);

  [[noreturn]] void fail(const std::string& cause) const;
};

/// The cells as triangles, on the same points in the same order.
Surface to_surface(Content content, Notices& notices, const MeshReadOptions& options = {});

}  // namespace surfheat::vtk
