#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/errors.hpp"
#include "io/hdf5/raw_file.hpp"
#include "io/hdf5/reading.hpp"
#include "io/mesh/vtk/array_source.hpp"
#include "io/mesh/vtk/content.hpp"

// VTKHDF through HDF5 itself, because VTK 9.1 can neither write it nor read its PolyData.

namespace surfheat {

// How a child process hands these over. With a new member they do not compile.

inline auto members_of(DataArray& array) {
  auto& [name, values, components, type] = array;
  return std::tie(name, values, components, type);
}

}  // namespace surfheat

namespace surfheat::vtk {

inline auto members_of(TextArray& array) {
  auto& [name, values] = array;
  return std::tie(name, values);
}

inline auto members_of(FieldData& fields) {
  auto& [texts, numbers] = fields;
  return std::tie(texts, numbers);
}

/// But for the file's name, and for what VTKHDF never has.
inline auto members_of(Content& content) {
  auto& [file, points, types, offsets, connectivity, point_arrays, cell_arrays, fields, skipped,
         face_sizes, blocks, has_old_node_order] = content;
  return std::tie(points, types, offsets, connectivity, point_arrays, cell_arrays, fields, skipped,
                  face_sizes);
}

/// PolyData's four lists of cells, in the order of `poly_data_types`.
inline constexpr std::array<const char*, 4> hdf_cell_lists{"Vertices", "Lines", "Polygons",
                                                           "Strips"};

/// Returns what `read` does in a child process, and turns any failure into a BadInput.
template <class Read>
auto reading_hdf(const std::filesystem::path& file, const Read& read) {
  return hdf5::read_in_child(file, "is not VTKHDF, or is truncated or corrupt", read);
}

/// Returns what `write` does, and adds the file's name to a failure of HDF5.
template <class Write>
auto writing_hdf(const std::filesystem::path& file, const Write& write) {
  try {
    return hdf5::with_causes(write);
  } catch (const hdf5::Error& error) {
    throw std::runtime_error(file.string() + ": cannot be written: " + error.what());
  }
}

/// Makes the group VTKHDF, for a dataset of that type.
H5::Group add_hdf_root(const H5::Group& file, const std::string& type);

/// Makes the group VTKHDF, with the mesh as PolyData in one piece, and empty groups for its arrays.
H5::Group write_hdf_mesh(const H5::Group& file, const TriangleMesh& mesh);

/// `text` as the name of a new member: HDF5 cannot take "", "." or a slash, or a name twice.
std::string free_name(const H5::Group& group, const std::string& text);

/// Where HDF5 cannot take an array's name as it is, an attribute keeps it.
H5::DataSet write_hdf_array(const H5::Group& group, const ArraySource& array);
void keep_name(const H5::DataSet& dataset, const std::string& stored_as, const std::string& name);

/// The group FieldData, inside `parent`.
void write_hdf_fields(const H5::Group& parent, const FieldData& fields);
FieldData read_hdf_fields(const H5::Group& parent);

/// The time of each step that is complete; none if the file is no time series.
std::vector<double> read_hdf_times(const H5::H5File& file);

/// All pieces of one step, which is 0 if the file is no time series.
Content read_hdf_step(const H5::H5File& file, const std::filesystem::path& name, std::int64_t step);

/// Just one point array of a step that is in one piece, if it has that array.
std::optional<DataArray> read_hdf_point_array(const H5::H5File& file,
                                              const std::filesystem::path& name, std::int64_t step,
                                              const std::string& array);

/// A point array whose step i is the plain chunk from row `i * rows` on, which a RawFile can read.
struct ChunkedArray {
  std::string name;
  hdf5::Address dataset = hdf5::no_address;
  std::int64_t rows = 0;
  int columns = 1;
};

inline auto members_of(ChunkedArray& array) {
  auto& [name, dataset, rows, columns] = array;
  return std::tie(name, dataset, rows, columns);
}

/// Those that are so in the first `steps`. Damage only makes them fewer.
std::vector<ChunkedArray> find_chunked_arrays(const H5::H5File& file, std::int64_t steps);

}  // namespace surfheat::vtk
