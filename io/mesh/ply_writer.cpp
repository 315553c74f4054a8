#include <fmt/format.h>

#include <algorithm>

#include "io/mesh/formats.hpp"
#include "io/mesh/losses.hpp"
#include "io/mesh/ply_header.hpp"
#include "io/mesh/space_note.hpp"

namespace surfheat {
namespace {

/// Integers other than colours are int32: PLY has none wider, and meshio misreads the narrower.
ScalarType stored_type(const DataArray& array) {
  const bool is_colour = array.type == ScalarType::uint8 && array.components >= 3;
  const ScalarType type = is_integer(array.type) && !is_colour ? ScalarType::int32 : array.type;
  return !is_integer(type) || holds_exactly(type, array.values) ? type : ScalarType::float64;
}

/// float32 is what every reader knows, so it is used where it loses nothing.
ScalarType coordinate_type(const TriangleMesh& mesh) {
  const auto is_float = [](double value) { return static_cast<float>(value) == value; };
  const bool all_floats = std::ranges::all_of(mesh.points, [&](const Vec3& point) {
    return is_float(point.x) && is_float(point.y) && is_float(point.z);
  });
  return all_floats ? ScalarType::float32 : ScalarType::float64;
}

std::vector<std::string> property_names(const DataArray& array) {
  for (const PlyArray& customary : customary_ply_arrays()) {
    if (same_word(customary.name, array.name) &&
        count_of(customary.properties) == array.components) {
      return customary.properties;
    }
  }
  const std::string name = storable_name(array.name, " \\");
  std::vector<std::string> names(array.components, name);
  for (int i = 0; array.components > 1 && i < array.components; ++i) {
    names[i] += fmt::format("_{}", i);
  }
  return names;
}

/// Gives the element a property for each component of each array.
void declare(const std::vector<DataArray>& arrays, const std::vector<std::string>& array_names,
             PlyElement& element) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const DataArray& array = arrays[i];
    const ScalarType type = stored_type(array);
    std::vector<std::string> names = property_names(array);
    for (std::string& name : names) {
      while (std::ranges::count(element.properties, name, &PlyProperty::name) > 0) {
        name += '_';
      }
      element.properties.push_back({name, type});
    }
    if (names != std::vector{array_names[i]}) {
      element.arrays.push_back({array_names[i], names});
    }
  }
}

/// `properties` are those that `declare` made for the arrays.
void put_item(ValueWriter& row, const std::vector<DataArray>& arrays, std::size_t item,
              std::span<const PlyProperty> properties) {
  auto property = properties.begin();
  for (const DataArray& array : arrays) {
    for (int i = 0; i < array.components; ++i, ++property) {
      row.put(array.values[item * array.components + i], property->type);
    }
  }
}

}  // namespace

void write_ply(OutputFile& out, const Surface& surface, const MeshWriteOptions& options,
               Notices& notices) {
  const TriangleMesh& mesh = surface.mesh;
  const ScalarType real = coordinate_type(mesh);
  PlyElement vertices{"vertex", mesh.vertex_count(), {{"x", real}, {"y", real}, {"z", real}}};
  PlyElement faces{
      "face", mesh.triangle_count(), {{"vertex_indices", ScalarType::int32, ScalarType::uint8}}};
  declare(surface.point_arrays, storable_names(out.file(), surface.point_arrays, "", notices),
          vertices);
  declare(surface.cell_arrays, storable_names(out.file(), surface.cell_arrays, "", notices), faces);
  const auto order = options.ascii ? std::nullopt : std::optional(std::endian::little);
  out.write(format_ply_header({order, {space_note(surface)}, {vertices, faces}}));
  out.write_rows(mesh.vertex_count(), order, [&](ValueWriter& row, Index vertex) {
    row.put(mesh.points[vertex], real);
    put_item(row, surface.point_arrays, vertex, std::span(vertices.properties).subspan(3));
  });
  out.write_rows(mesh.triangle_count(), order, [&](ValueWriter& row, Index triangle) {
    row.put(std::uint8_t{3}).put(mesh.triangles[triangle]);
    put_item(row, surface.cell_arrays, triangle, std::span(faces.properties).subspan(1));
  });
}

}  // namespace surfheat
