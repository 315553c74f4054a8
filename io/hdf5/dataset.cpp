#include "io/hdf5/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <limits>

#include "io/hdf5/library.hpp"

namespace surfheat::hdf5 {
namespace {

/// A scalar counts as one row.
std::vector<hsize_t> shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(checked(H5Sget_simple_extent_ndims(space.id())));
  checked(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr));
  if (shape.empty()) {
    shape.push_back(checked(H5Sget_simple_extent_npoints(space.id())));
  }
  return shape;
}

/// For the calls that give a text's length first, and the text when called again.
template <class Fetch>
std::string fetch_text(const Fetch& fetch) {
  std::string text(checked(fetch(nullptr, 0)), '\0');
  checked(fetch(text.data(), text.size() + 1));
  return text;
}

/// Memory of the same shape as the rows in the file: any other makes HDF5 map it value by value.
Handle memory_space(hid_t dataset, std::int64_t row_count) {
  std::vector<hsize_t> shape = shape_of(dataset);
  shape[0] = row_count;
  return make_space(shape);
}

/// HDF5 reads zeros in place of a virtual dataset's source file that is missing.
void require_source_files(hid_t dataset, const Handle& properties) {
  const std::filesystem::path file =
      fetch_text([&](char* text, std::size_t size) { return H5Fget_name(dataset, text, size); });
  std::size_t count = 0;
  checked(H5Pget_virtual_count(properties.id(), &count));
  for (std::size_t i = 0; i < count; ++i) {
    const std::filesystem::path source = fetch_text([&](char* text, std::size_t size) {
      return H5Pget_virtual_filename(properties.id(), i, text, size);
    });
    const auto opens = [](const std::filesystem::path& path) {
      const hid_t id = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
      return id >= 0 && H5Fclose(id) >= 0;
    };
    // The places where HDF5 looks.
    if (source != "." && !opens(file.parent_path() / source) && !opens(source) &&
        !opens(file.parent_path() / source.filename())) {
      throw Error(fmt::format("part of it lies in {}, which cannot be opened", source.string()));
    }
  }
}

}  // namespace

std::int64_t Dataset::rows() const {
  return static_cast<std::int64_t>(shape_of(id())[0]);
}

std::int64_t Dataset::columns() const {
  const std::vector<hsize_t> shape = shape_of(id());
  double product = 1;
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    product *= static_cast<double>(shape[axis]);
  }
  if (product > std::numeric_limits<int>::max()) {
    throw Error(fmt::format("{} claims {} values in a row", path(), product));
  }
  return static_cast<std::int64_t>(product);
}

std::optional<ScalarType> Dataset::type() const {
  const Handle type(H5Dget_type(id()));
  const std::size_t size = H5Tget_size(type.id());
  const H5T_class_t type_class = H5Tget_class(type.id());
  if (type_class == H5T_FLOAT) {
    return size <= 4 ? ScalarType::float32 : ScalarType::float64;
  }
  if (type_class != H5T_INTEGER || size > 8 || !std::has_single_bit(size)) {
    return std::nullopt;
  }
  // The enumerators go by size, signed first.
  const bool is_unsigned = H5Tget_sign(type.id()) == H5T_SGN_NONE;
  return static_cast<ScalarType>(2 * std::countr_zero(size) + (is_unsigned ? 1 : 0));
}

bool Dataset::holds_text() const {
  return H5Tget_class(Handle(H5Dget_type(id())).id()) == H5T_STRING;
}

std::vector<double> Dataset::read(std::int64_t first_row, std::int64_t row_count) const {
  require_stored(first_row, row_count);
  std::vector<double> values(row_count * columns());
  if (!values.empty()) {
    const Handle memory = memory_space(id(), row_count);
    const Handle selection = select_rows(first_row, row_count);
    checked(
        H5Dread(id(), H5T_NATIVE_DOUBLE, memory.id(), selection.id(), H5P_DEFAULT, values.data()));
  }
  return values;
}

std::vector<std::string> Dataset::read_text() const {
  require_stored(0, rows());
  return read_strings(Handle(H5Dget_type(id())), rows() * columns(), [&](hid_t type, void* text) {
    return H5Dread(id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text);
  });
}

void Dataset::write(std::int64_t first_row, std::span<const double> whole_rows) const {
  write_as(ScalarType::float64, first_row, whole_rows.data(), std::ssize(whole_rows));
}

void Dataset::write_integers(std::int64_t first_row,
                             std::span<const std::int64_t> whole_rows) const {
  write_as(ScalarType::int64, first_row, whole_rows.data(), std::ssize(whole_rows));
}

std::string Dataset::path() const {
  return fetch_text([&](char* text, std::size_t size) { return H5Iget_name(id(), text, size); });
}

void Dataset::write_as(ScalarType type, std::int64_t first_row, const void* values,
                       std::int64_t count) const {
  const std::int64_t row_count = count / columns();
  const Handle memory = memory_space(id(), row_count);
  const Handle selection = select_rows(first_row, row_count);
  checked(H5Dwrite(id(), native_type(type), memory.id(), selection.id(), H5P_DEFAULT, values));
}

void Dataset::require_stored(std::int64_t first_row, std::int64_t row_count) const {
  if (first_row < 0 || row_count < 0 || row_count > rows() - first_row) {
    throw Error(fmt::format("{} has {} rows, but {} are needed from row {} on", path(), rows(),
                            row_count, first_row));
  }
  const Handle properties(H5Dget_create_plist(id()));
  if (H5Pget_layout(properties.id()) == H5D_VIRTUAL) {
    require_source_files(id(), properties);
    return;
  }
  // A small read needs no proof, which takes a walk through all chunks.
  const double values = static_cast<double>(row_count) * static_cast<double>(columns());
  if (values < 1e6) {
    return;
  }
  hsize_t file_size = 0;
  checked(H5Fget_filesize(Handle(H5Iget_file_id(id())).id(), &file_size));
  const hsize_t stored = std::min(H5Dget_storage_size(id()), file_size);
  constexpr double best_compression = 1100;  // Deflate's is 1032.
  if (values > best_compression * static_cast<double>(stored)) {
    throw Error(fmt::format("{} claims {} rows, but holds only {} bytes", path(), rows(), stored));
  }
}

Handle Dataset::select_rows(std::int64_t first_row, std::int64_t row_count) const {
  Handle space(H5Dget_space(id()));
  if (H5Sget_simple_extent_type(space.id()) == H5S_SIMPLE) {
    std::vector<hsize_t> count = shape_of(id());
    std::vector<hsize_t> start(count.size(), 0);
    start[0] = first_row;
    count[0] = row_count;
    checked(H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(),
                                nullptr));
  }
  return space;
}

}  // namespace surfheat::hdf5
