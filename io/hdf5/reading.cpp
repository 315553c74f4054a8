#include "io/hdf5/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

namespace surfheat::hdf5 {
namespace {

std::vector<hsize_t> shape_of(const H5::DataSet& dataset) {
  const H5::DataSpace space = dataset.getSpace();
  std::vector<hsize_t> shape(space.getSimpleExtentNdims());
  space.getSimpleExtentDims(shape.data());
  return shape.empty() ? std::vector<hsize_t>(1, space.getSimpleExtentNpoints()) : shape;
}

/// The CPU time that a child may take to read that many values, and to use them. It is ample, since
/// it has only to end a loop, such as zeros in the heap of strings cause.
void allow_time_for(double values) {
  IsolatedChild::allow_seconds(1e-3 + 1e-6 * values);
}

/// Empty unless it is chunked.
std::vector<hsize_t> chunk_shape(const H5::DSetCreatPropList& properties) {
  std::vector<hsize_t> shape(H5S_MAX_RANK);
  shape.resize(
      properties.getLayout() == H5D_CHUNKED ? properties.getChunk(H5S_MAX_RANK, shape.data()) : 0);
  return shape;
}

/// A compressed chunk is unpacked whole, however little of it is wanted.
double packed_chunk_values(const H5::DataSet& dataset) {
  const H5::DSetCreatPropList properties = dataset.getCreatePlist();
  double values = properties.getNfilters() > 0 ? 1 : 0;
  for (const hsize_t extent : chunk_shape(properties)) {
    values *= static_cast<double>(extent);
  }
  return values;
}

/// HDF5 reads zeros in place of a virtual dataset's source file that is missing.
void require_source_files(const std::filesystem::path& folder, hid_t properties) {
  std::size_t count = 0;
  checked(H5Pget_virtual_count(properties, &count));
  for (std::size_t i = 0; i < count; ++i) {
    IsolatedChild::allow_seconds(0.01);
    std::string name(checked(H5Pget_virtual_filename(properties, i, nullptr, 0)), '\0');
    checked(H5Pget_virtual_filename(properties, i, name.data(), name.size() + 1));
    const auto opens = [](const std::filesystem::path& path) {
      const hid_t id = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
      return id >= 0 && H5Fclose(id) >= 0;
    };
    // The places where HDF5 looks.
    if (name != "." && !opens(folder / name) && !opens(name) &&
        !opens(folder / std::filesystem::path(name).filename())) {
      throw Error(fmt::format("part of it lies in {}, which cannot be opened", name));
    }
  }
}

/// Of fixed or variable length; the C++ API reads only one. `read(buffer)` reads all `count`.
template <class Read>
std::vector<std::string> read_strings(const H5::DataType& type, std::size_t count,
                                      const Read& read) {
  std::vector<std::string> strings;
  if (type.isVariableStr()) {
    std::vector<char*> pointers(count);
    read(static_cast<void*>(pointers.data()));
    for (char* pointer : pointers) {
      strings.emplace_back(pointer == nullptr ? "" : pointer);
      H5free_memory(pointer);
    }
    return strings;
  }
  const std::size_t length = type.getSize();
  std::string padded(count * length, '\0');
  read(padded.data());
  for (std::size_t i = 0; i < count; ++i) {
    const std::string field = padded.substr(i * length, length);
    strings.push_back(field.substr(0, field.find('\0')));
  }
  return strings;
}

/// None if the attribute is missing, or of another class.
std::size_t value_count(const H5::H5Object& object, const char* name, H5T_class_t type_class) {
  return object.attrExists(name) && object.openAttribute(name).getTypeClass() == type_class
             ? object.openAttribute(name).getSpace().getSimpleExtentNpoints()
             : 0;
}

}  // namespace

std::int64_t rows_of(const H5::DataSet& dataset) {
  return static_cast<std::int64_t>(shape_of(dataset)[0]);
}

std::int64_t columns_of(const H5::DataSet& dataset) {
  const std::vector<hsize_t> shape = shape_of(dataset);
  double product = 1;
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    product *= static_cast<double>(shape[axis]);
  }
  if (product > std::numeric_limits<int>::max()) {
    throw Error(fmt::format("{} claims {} values in a row", dataset.getObjName(), product));
  }
  return static_cast<std::int64_t>(product);
}

std::optional<ScalarType> type_of(const H5::DataSet& dataset) {
  const std::size_t size = dataset.getDataType().getSize();
  if (dataset.getTypeClass() == H5T_FLOAT) {
    return size <= 4 ? ScalarType::float32 : ScalarType::float64;
  }
  if (dataset.getTypeClass() != H5T_INTEGER || size > 8 || !std::has_single_bit(size)) {
    return std::nullopt;
  }
  // The enumerators go by size, signed first.
  const bool is_unsigned = dataset.getIntType().getSign() == H5T_SGN_NONE;
  return static_cast<ScalarType>(2 * std::countr_zero(size) + (is_unsigned ? 1 : 0));
}

void require_stored(const H5::DataSet& dataset, std::int64_t first_row, std::int64_t row_count) {
  const std::int64_t rows = rows_of(dataset);
  if (first_row < 0 || row_count < 0 || row_count > rows - first_row) {
    throw Error(fmt::format("{} has {} rows, but {} are needed from row {} on",
                            dataset.getObjName(), rows, row_count, first_row));
  }
  const std::filesystem::path file = dataset.getFileName();
  if (const auto properties = dataset.getCreatePlist(); properties.getLayout() == H5D_VIRTUAL) {
    require_source_files(file.parent_path(), properties.getId());
    return;
  }
  // Proof takes a walk through all chunks, so it is asked only for more values than there are
  // bytes.
  const double values = static_cast<double>(row_count) * static_cast<double>(columns_of(dataset));
  std::error_code gone;
  const hsize_t size = std::filesystem::file_size(file, gone);
  if (values < 1e6 || (!gone && values < static_cast<double>(size))) {
    return;
  }
  const hsize_t stored = std::min(dataset.getStorageSize(), size);
  constexpr double best_compression = 1100;  // Deflate's is 1032.
  if (values > best_compression * static_cast<double>(stored)) {
    throw Error(fmt::format("{} claims {} rows, but holds only {} bytes", dataset.getObjName(),
                            rows, stored));
  }
}

std::vector<double> read_rows(const H5::DataSet& dataset, std::int64_t first_row,
                              std::int64_t row_count) {
  require_stored(dataset, first_row, row_count);
  const std::int64_t count = row_count * columns_of(dataset);
  allow_time_for(static_cast<double>(count) + packed_chunk_values(dataset));
  std::vector<double> values(count);
  if (!values.empty()) {
    const RowSpaces spaces(dataset, first_row, row_count);
    dataset.read(values.data(), H5::PredType::NATIVE_DOUBLE, spaces.memory, spaces.file);
  }
  return values;
}

std::vector<std::string> read_texts(const H5::DataSet& dataset) {
  require_stored(dataset, 0, rows_of(dataset));
  const H5::DataType type = dataset.getDataType();
  const std::int64_t count = rows_of(dataset) * columns_of(dataset);
  allow_time_for(100 * static_cast<double>(count));
  return read_strings(type, count, [&](void* texts) { dataset.read(texts, type); });
}

std::optional<std::string> text_attribute(const H5::H5Object& object, const char* name) {
  const std::size_t count = value_count(object, name, H5T_STRING);
  if (count == 0) {
    return std::nullopt;
  }
  const H5::Attribute attribute = object.openAttribute(name);
  const H5::DataType type = attribute.getDataType();
  return read_strings(type, count, [&](void* texts) { attribute.read(type, texts); }).front();
}

std::optional<std::int64_t> integer_attribute(const H5::H5Object& object, const char* name) {
  std::vector<std::int64_t> values(value_count(object, name, H5T_INTEGER));
  if (values.empty()) {
    return std::nullopt;
  }
  object.openAttribute(name).read(H5::PredType::NATIVE_INT64, values.data());
  return values.front();
}

std::vector<std::string> names_in(const H5::Group& group) {
  unsigned order = 0;
  const hid_t properties = checked(H5Gget_create_plist(group.getId()));
  H5Pget_link_creation_order(properties, &order);
  H5Pclose(properties);
  std::vector<std::string> names;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Literate(group.getId(), order == 0 ? H5_INDEX_NAME : H5_INDEX_CRT_ORDER, H5_ITER_INC,
                     nullptr, keep, &names));
  return names;
}

std::int64_t address_of(const H5::H5Object& object) {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info{};
  object.getObjinfo(info);
  haddr_t address = HADDR_UNDEF;
  checked(H5VLnative_token_to_addr(object.getId(), info.token, &address));
  return static_cast<std::int64_t>(address);
#else
  H5O_info_t info{};
  object.getObjinfo(info);
  return static_cast<std::int64_t>(info.addr);
#endif
}

bool has_plain_chunks(const H5::DataSet& dataset, std::int64_t rows) {
  const H5::DSetCreatPropList properties = dataset.getCreatePlist();
  std::vector<hsize_t> wanted = shape_of(dataset);
  wanted[0] = rows;
  return chunk_shape(properties) == wanted && properties.getNfilters() == 0 &&
         dataset.getDataType() == H5::PredType::NATIVE_DOUBLE;
}

RowSpaces::RowSpaces(const H5::DataSet& dataset, std::int64_t first_row, std::int64_t row_count)
    : file(dataset.getSpace()) {
  std::vector<hsize_t> count = shape_of(dataset);
  std::vector<hsize_t> start(count.size(), 0);
  start[0] = first_row;
  count[0] = row_count;
  memory.setExtentSimple(static_cast<int>(count.size()), count.data());
  if (file.getSimpleExtentType() == H5S_SIMPLE) {
    file.selectHyperslab(H5S_SELECT_SET, count.data(), start.data());
  }
}

}  // namespace surfheat::hdf5
