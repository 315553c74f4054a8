#pragma once

#include <bit>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "io/mesh/vtk/field_data.hpp"
#include "mesh/surface.hpp"

namespace surfheat::vtk {

/// An array to be written. It gives its values a block at a time, so that writing a large mesh
/// never copies it. Whatever it was made from must outlive it.
struct ArraySource {
  std::string name;
  ScalarType type = ScalarType::float64;
  int components = 1;
  std::size_t rows = 0;
  /// Fills whole rows, from `first_row` on.
  std::function<void(std::size_t first_row, std::span<double> values)> fill;
  /// Stands in for `fill`, where the values lie in memory as they are.
  std::span<const double> whole;

  void for_each_block(
      const std::function<void(std::size_t first_row, std::span<const double>)>& use) const;
};

ArraySource source_of(const std::string& name, std::span<const double> values, int components);
/// In the array's own type, or in float64 if that is an integer type that cannot hold its values.
ArraySource source_of(const DataArray& array);
std::vector<ArraySource> sources_of(const std::vector<DataArray>& arrays);
ArraySource points_of(const TriangleMesh& mesh);
/// The int64 indices of all triangles, in one column.
ArraySource corners_of(const TriangleMesh& mesh);
/// first, first + step, first + 2 step...
ArraySource sequence(const std::string& name, ScalarType type, std::size_t rows, double first,
                     double step);

/// A mesh with the arrays to write beside it.
struct MeshOutput {
  explicit MeshOutput(const Surface& surface)
      : mesh(surface.mesh),
        point_arrays(sources_of(surface.point_arrays)),
        cell_arrays(sources_of(surface.cell_arrays)),
        fields(describe(surface)) {}

  const TriangleMesh& mesh;
  std::vector<ArraySource> point_arrays;
  std::vector<ArraySource> cell_arrays;
  FieldData fields;
};

/// Appends whole rows of the array: as bytes, or without a byte order as a line each.
void append_rows(const ArraySource& array, std::span<const double> values,
                 std::optional<std::endian> order, std::string& out);

/// Has `write` fill a new file. Throws, with the file's name and the cause, if that fails.
void write_stream(const std::filesystem::path& file,
                  const std::function<void(std::ostream&)>& write);

}  // namespace surfheat::vtk
