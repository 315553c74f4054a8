#include "io/result/volume_file.hpp"

#include <memory>
#include <tuple>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "io/hdf5/reading.hpp"
#include "io/hdf5/writing.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/result/frame_checksums.hpp"
#include "io/result/series_content.hpp"
#include "io/result/stamp.hpp"
#include "io/text/files.hpp"
#include "mesh/solid/cell_arrays.hpp"
#include "mesh/solid/hexahedra.hpp"

namespace surfheat {
namespace {

constexpr const char* octree_group = "Octree";
constexpr std::uint8_t vtk_hexahedron = 12;

template <class Value>
vtk::ArraySource by_cell(const char* name, ScalarType type, std::size_t cells, Value value) {
  return {name, type, 1, cells, [=](std::size_t first, std::span<double> values) {
            for (std::size_t i = 0; i < values.size(); ++i) {
              values[i] = value(static_cast<Index>(first + i));
            }
          }};
}

/// As it lies in memory, which is many times faster than through doubles.
void write_table(const H5::Group& group, const char* name, const H5::PredType& type,
                 const void* values, std::size_t rows, int columns) {
  hdf5::add_dataset(group, name, type, static_cast<std::int64_t>(rows), columns)
      .write(values, type);
}

H5::Group write_hexahedra(const H5::Group& file, const Hexahedra& mesh) {
  H5::Group root = vtk::add_hdf_root(file, "UnstructuredGrid");
  const std::size_t cells = mesh.corners.size();
  const auto write_count = [&](const char* name, std::size_t count) {
    vtk::write_hdf_array(root,
                         vtk::sequence(name, ScalarType::int64, 1, static_cast<double>(count), 0));
  };
  write_count("NumberOfPoints", mesh.points.size());
  write_count("NumberOfCells", cells);
  write_count("NumberOfConnectivityIds", 8 * cells);
  write_table(root, "Points", H5::PredType::NATIVE_DOUBLE, mesh.points.data(), mesh.points.size(),
              3);
  write_table(root, "Connectivity", H5::PredType::NATIVE_INT32, mesh.corners.data(), 8 * cells, 1);
  const RawVector<Index> offsets =
      tabulate(cells + 1, [](std::size_t i) { return static_cast<Index>(8 * i); });
  write_table(root, "Offsets", H5::PredType::NATIVE_INT32, offsets.data(), cells + 1, 1);
  write_table(root, "Types", H5::PredType::NATIVE_UINT8, filled(cells, vtk_hexahedron).data(),
              cells, 1);
  hdf5::add_group(root, "PointData");
  hdf5::add_group(root, "CellData");
  return root;
}

}  // namespace

SeriesContent volume_content(const SolidCells& cells) {
  const auto mesh = std::make_shared<const Hexahedra>(hexahedra_of(cells));
  SeriesContent content{true, mesh->points.size(), mesh->corners.size()};
  if (!cells.are_voxels()) {
    content.cell_arrays = {by_cell("cell_volume", ScalarType::float64, content.cells,
                                   [&cells](Index cell) { return cells.volume(cell); }),
                           by_cell("solid_body", ScalarType::int32, content.cells,
                                   [&cells](Index cell) { return cells.shapes[cell].body + 1; })};
  }
  content.write_mesh = [&cells, mesh](const H5::Group& file) {
    const H5::Group octree = hdf5::add_group(file, octree_group);
    static_assert(sizeof(CellKey) == 4 * sizeof(std::int32_t));
    write_table(octree, "Keys", H5::PredType::NATIVE_INT32, cells.keys.data(), cells.keys.size(),
                4);
    for (const DataArray& array : arrays_of(cells, false)) {
      vtk::write_hdf_array(octree, vtk::source_of(array));
    }
    return write_hexahedra(file, *mesh);
  };
  return content;
}

SolidCells read_volume_cells(const std::filesystem::path& file, const std::string& run_id) {
  require_readable(file);
  const auto [found_id, arrays] = vtk::reading_hdf(file, [&] {
    const H5::H5File hdf = hdf5::open_file(file, true);
    const H5::Group octree = hdf.openGroup(octree_group);
    std::vector<DataArray> tables;
    for (const std::string& name : hdf5::names_in(octree)) {
      const H5::DataSet table = octree.openDataSet(name);
      tables.push_back({name, hdf5::read_rows(table, 0, hdf5::rows_of(table))});
    }
    return std::tuple{run_id_in(vtk::read_hdf_fields(hdf)), std::move(tables)};
  });
  if (found_id != run_id) {
    throw BadInput(file, "is from another run than the result beside it");
  }
  try {
    return cells_in(arrays);
  } catch (const BadInput& error) {
    throw BadInput(file, std::string("is corrupt: ") + error.what());
  }
}

std::vector<double> read_volume_field(const std::filesystem::path& file, std::size_t frame,
                                      const std::string& name) {
  return vtk::reading_hdf(file, [&] {
    return stored_field(hdf5::open_file(file), static_cast<std::int64_t>(frame), name);
  });
}

}  // namespace surfheat
