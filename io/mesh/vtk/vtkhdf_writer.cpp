#include <fmt/core.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "io/hdf5/writing.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"

namespace surfheat {
namespace vtk {
namespace {

/// A column of `value(i)`, for i in [0, count). Through doubles, HDF5 would take longer to convert
/// the values than to write them.
template <class Value>
void write_indices(const H5::Group& group, const std::string& name, std::int64_t count,
                   const Value& value) {
  constexpr std::int64_t block_size = 3 << 16;
  const H5::DataSet dataset = hdf5::add_dataset(group, name, H5::PredType::NATIVE_INT64, count);
  RawVector<std::int64_t> block;
  for (std::int64_t first = 0; first < count; first += block_size) {
    block.resize(std::min(block_size, count - first));
    parallel_for(count_of(block), [&](Index i) { block[i] = value(first + i); }, 1U << 14U);
    const hdf5::RowSpaces spaces(dataset, first, std::ssize(block));
    dataset.write(block.data(), H5::PredType::NATIVE_INT64, spaces.memory, spaces.file);
  }
}

void write_count(const H5::Group& group, const std::string& name, std::int64_t count) {
  write_indices(group, name, 1, [&](std::int64_t /*only*/) { return count; });
}

void write_cell_list(const H5::Group& list, const TriangleMesh& mesh) {
  const std::int64_t count = mesh.triangle_count();
  write_count(list, "NumberOfCells", count);
  write_count(list, "NumberOfConnectivityIds", 3 * count);
  write_indices(list, "Connectivity", 3 * count,
                [&](std::size_t corner) { return mesh.triangles[corner / 3][corner % 3]; });
  write_indices(list, "Offsets", count + 1, [](std::int64_t triangle) { return 3 * triangle; });
}

void write_texts(const H5::Group& group, const TextArray& array) {
  std::vector<const char*> pointers(array.values.size());
  std::ranges::transform(array.values, pointers.begin(),
                         [](const std::string& text) { return text.c_str(); });
  // UTF-8 passes through, but is declared as ASCII, or VTK cannot read it.
  const H5::StrType type(H5::PredType::C_S1, H5T_VARIABLE);
  const std::string name = free_name(group, array.name);
  const H5::DataSet dataset = hdf5::add_dataset(group, name, type, std::ssize(pointers));
  dataset.write(static_cast<const void*>(pointers.data()), type);
  keep_name(dataset, name, array.name);
}

}  // namespace

std::string free_name(const H5::Group& group, const std::string& text) {
  std::string stem = text.empty() || text == "." ? "_" : text;
  std::ranges::replace(stem, '/', '_');
  std::string name = stem;
  for (int copy = 2; group.nameExists(name); ++copy) {
    name = fmt::format("{}_{}", stem, copy);
  }
  return name;
}

H5::Group add_hdf_root(const H5::Group& file, const std::string& type) {
  H5::Group root = hdf5::add_group(file, "VTKHDF");
  const std::array<std::int64_t, 2> version{2, 0};
  const hsize_t parts = version.size();
  root.createAttribute("Version", H5::PredType::NATIVE_INT64, H5::DataSpace(1, &parts))
      .write(H5::PredType::NATIVE_INT64, version.data());
  hdf5::add_attribute(root, "Type", type);
  return root;
}

H5::Group write_hdf_mesh(const H5::Group& file, const TriangleMesh& mesh) {
  H5::Group root = add_hdf_root(file, "PolyData");
  write_count(root, "NumberOfPoints", mesh.vertex_count());
  write_hdf_array(root, points_of(mesh));
  // VTK needs all four lists, even the empty ones.
  const TriangleMesh none;
  for (const std::string name : hdf_cell_lists) {
    write_cell_list(hdf5::add_group(root, name), name == "Polygons" ? mesh : none);
  }
  hdf5::add_group(root, "PointData");
  hdf5::add_group(root, "CellData");
  return root;
}

H5::DataSet write_hdf_array(const H5::Group& group, const ArraySource& array) {
  const std::string name = free_name(group, array.name);
  H5::DataSet dataset = hdf5::add_dataset(group, name, hdf5::native_type(array.type),
                                          static_cast<std::int64_t>(array.rows), array.components);
  keep_name(dataset, name, array.name);
  array.for_each_block([&](std::size_t first_row, std::span<const double> values) {
    const hdf5::RowSpaces spaces(dataset, static_cast<std::int64_t>(first_row),
                                 std::ssize(values) / array.components);
    dataset.write(values.data(), H5::PredType::NATIVE_DOUBLE, spaces.memory, spaces.file);
  });
  return dataset;
}

void keep_name(const H5::DataSet& dataset, const std::string& stored_as, const std::string& name) {
  if (stored_as != name) {
    hdf5::add_attribute(dataset, "name", name);
  }
}

void write_hdf_fields(const H5::Group& parent, const FieldData& fields) {
  const H5::Group group = hdf5::add_group(parent, "FieldData");
  for (const TextArray& array : fields.texts) {
    write_texts(group, array);
  }
  for (const ArraySource& array : sources_of(fields.numbers)) {
    write_hdf_array(group, array);
  }
}

}  // namespace vtk

void write_vtkhdf(const std::filesystem::path& file, const Surface& surface,
                  const MeshWriteOptions& /*options*/) {
  const vtk::MeshOutput output(surface);
  const auto fill = [&](const H5::Group& hdf) {
    const H5::Group root = vtk::write_hdf_mesh(hdf, surface.mesh);
    for (const vtk::ArraySource& array : output.point_arrays) {
      write_hdf_array(root.openGroup("PointData"), array);
    }
    for (const vtk::ArraySource& array : output.cell_arrays) {
      write_hdf_array(root.openGroup("CellData"), array);
    }
    write_hdf_fields(root, output.fields);
  };
  vtk::writing_hdf(file, [&] { hdf5::write_file(file, fill); });
}

}  // namespace surfheat
