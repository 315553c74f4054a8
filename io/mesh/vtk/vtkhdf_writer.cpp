#include <algorithm>

#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"

namespace surfheat {
namespace vtk {
namespace {

/// A column of `value(i)`, for i in [0, count). Through doubles, HDF5 would take longer to convert
/// the values than to write them.
template <class Value>
void write_indices(const hdf5::Group& group, const std::string& name, std::int64_t count,
                   const Value& value) {
  // Stays in the cache between filling and writing.
  constexpr std::int64_t block_size = 1 << 16;
  const hdf5::Dataset dataset = group.add_dataset(name, ScalarType::int64, count);
  std::vector<std::int64_t> block;
  for (std::int64_t first = 0; first < count; first += block_size) {
    block.resize(std::min(block_size, count - first));
    for (std::int64_t i = 0; i < std::ssize(block); ++i) {
      block[i] = value(first + i);
    }
    dataset.write_integers(first, block);
  }
}

void write_count(const hdf5::Group& group, const std::string& name, std::int64_t count) {
  write_indices(group, name, 1, [&](std::int64_t /*only*/) { return count; });
}

void write_cell_list(const hdf5::Group& list, const TriangleMesh& mesh) {
  const std::int64_t count = mesh.triangle_count();
  write_count(list, "NumberOfCells", count);
  write_count(list, "NumberOfConnectivityIds", 3 * count);
  write_indices(list, "Connectivity", 3 * count,
                [&](std::size_t corner) { return mesh.triangles[corner / 3][corner % 3]; });
  write_indices(list, "Offsets", count + 1, [](std::int64_t triangle) { return 3 * triangle; });
}

}  // namespace

hdf5::Group write_hdf_mesh(const hdf5::File& file, const TriangleMesh& mesh) {
  hdf5::Group root = file.add_group("VTKHDF");
  root.add_attribute("Version", std::array<std::int64_t, 2>{2, 0});
  root.add_attribute("Type", std::string("PolyData"));
  write_count(root, "NumberOfPoints", mesh.vertex_count());
  write_hdf_array(root, points_of(mesh));
  // VTK needs all four lists, even the empty ones.
  const TriangleMesh none;
  for (const std::string name : hdf_cell_lists) {
    write_cell_list(root.add_group(name), name == "Polygons" ? mesh : none);
  }
  root.add_group("PointData");
  root.add_group("CellData");
  return root;
}

hdf5::Dataset write_hdf_array(const hdf5::Group& group, const ArraySource& array) {
  const std::string name = group.free_name(array.name);
  hdf5::Dataset dataset =
      group.add_dataset(name, array.type, static_cast<std::int64_t>(array.rows), array.components);
  keep_name(dataset, name, array.name);
  array.for_each_block([&](std::size_t first_row, std::span<const double> values) {
    dataset.write(static_cast<std::int64_t>(first_row), values);
  });
  return dataset;
}

void keep_name(const hdf5::Dataset& dataset, const std::string& stored_as,
               const std::string& name) {
  if (stored_as != name) {
    dataset.add_attribute("name", name);
  }
}

void write_hdf_fields(const hdf5::Group& parent, const FieldData& fields) {
  const hdf5::Group group = parent.add_group("FieldData");
  for (const TextArray& array : fields.texts) {
    const std::string name = group.free_name(array.name);
    keep_name(group.add_text(name, array.values), name, array.name);
  }
  for (const ArraySource& array : sources_of(fields.numbers)) {
    write_hdf_array(group, array);
  }
}

}  // namespace vtk

void write_vtkhdf(const std::filesystem::path& file, const Surface& surface,
                  const MeshWriteOptions& /*options*/) {
  const vtk::MeshOutput output(surface);
  vtk::writing_hdf(file, [&] {
    hdf5::File hdf = hdf5::File::create(file);
    const hdf5::Group root = vtk::write_hdf_mesh(hdf, surface.mesh);
    for (const vtk::ArraySource& array : output.point_arrays) {
      write_hdf_array(root.group("PointData"), array);
    }
    for (const vtk::ArraySource& array : output.cell_arrays) {
      write_hdf_array(root.group("CellData"), array);
    }
    write_hdf_fields(root, output.fields);
    hdf.finish();
  });
}

}  // namespace surfheat
