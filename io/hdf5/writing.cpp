#include "io/hdf5/writing.hpp"

#include <algorithm>
#include <array>

namespace surfheat::hdf5 {
namespace {

using H5::PredType;

std::array<hsize_t, 2> table_shape(hsize_t rows, hsize_t columns) {
  return {rows, columns};
}

}  // namespace

H5::Group add_group(const H5::Group& parent, const std::string& name, bool keeps_order) {
  const H5::PropList properties(H5P_GROUP_CREATE);
  const hid_t id = properties.getId();
  checked(H5Pset_obj_track_times(id, false));
  checked(H5Pset_link_creation_order(id, keeps_order ? H5P_CRT_ORDER_TRACKED : 0));
  H5Gclose(checked(H5Gcreate2(parent.getId(), name.c_str(), H5P_DEFAULT, id, H5P_DEFAULT)));
  return parent.openGroup(name);
}

const PredType& native_type(ScalarType type) {
  // In the order of the enumerators.
  const std::array types{&PredType::NATIVE_INT8,  &PredType::NATIVE_UINT8,
                         &PredType::NATIVE_INT16, &PredType::NATIVE_UINT16,
                         &PredType::NATIVE_INT32, &PredType::NATIVE_UINT32,
                         &PredType::NATIVE_INT64, &PredType::NATIVE_UINT64,
                         &PredType::NATIVE_FLOAT, &PredType::NATIVE_DOUBLE};
  return *types.at(static_cast<std::size_t>(type));
}

H5::DataSet add_dataset(const H5::Group& group, const std::string& name, const H5::DataType& type,
                        std::int64_t rows, std::int64_t columns) {
  const H5::DSetCreatPropList properties;
  checked(H5Pset_obj_track_times(properties.getId(), false));
  const H5::DataSpace space(columns == 1 ? 1 : 2, table_shape(rows, columns).data());
  return group.createDataSet(name, type, space, properties);
}

H5::DataSet add_growing_dataset(const H5::Group& group, const std::string& name, ScalarType type,
                                std::int64_t chunk_rows, std::int64_t columns) {
  const int rank = columns == 1 ? 1 : 2;
  const H5::DSetCreatPropList properties;
  checked(H5Pset_obj_track_times(properties.getId(), false));
  properties.setChunk(rank, table_shape(chunk_rows, columns).data());
  properties.setFillTime(H5D_FILL_TIME_NEVER);
  const H5::DataSpace space(rank, table_shape(0, columns).data(),
                            table_shape(H5S_UNLIMITED, columns).data());
  return group.createDataSet(name, native_type(type), space, properties);
}

void add_attribute(const H5::H5Object& object, const char* name, const std::string& text) {
  const H5::StrType type(PredType::C_S1, std::max<std::size_t>(text.size(), 1));
  type.setStrpad(H5T_STR_NULLPAD);
  object.createAttribute(name, type, H5::DataSpace()).write(type, text);
}

void add_attribute(const H5::H5Object& object, const char* name, std::int64_t value) {
  const PredType& type = PredType::NATIVE_INT64;
  object.createAttribute(name, type, H5::DataSpace()).write(type, &value);
}

}  // namespace surfheat::hdf5
