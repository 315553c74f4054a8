#include "io/hdf5/group.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/hdf5/library.hpp"

namespace surfheat::hdf5 {
namespace {

std::vector<hsize_t> table_shape(hsize_t rows, std::int64_t columns) {
  if (columns == 1) {
    return {rows};
  }
  return {rows, static_cast<hsize_t>(columns)};
}

Handle dataset_properties() {
  Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  // Without time stamps, the same data gives the same bytes.
  checked(H5Pset_obj_track_times(properties.id(), false));
  return properties;
}

Handle group_properties() {
  Handle properties(H5Pcreate(H5P_GROUP_CREATE));
  checked(H5Pset_obj_track_times(properties.id(), false));
  return properties;
}

Handle create_dataset(hid_t group, const std::string& name, hid_t type, const Handle& space,
                      const Handle& properties) {
  return Handle(
      H5Dcreate2(group, name.c_str(), type, space.id(), H5P_DEFAULT, properties.id(), H5P_DEFAULT));
}

}  // namespace

bool Group::has(const std::string& name) const {
  return checked(H5Lexists(id(), name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> Group::names() const {
  unsigned order = 0;
  checked(H5Pget_link_creation_order(Handle(H5Gget_create_plist(id())).id(), &order));
  std::vector<std::string> result;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  const H5_index_t index = order == 0 ? H5_INDEX_NAME : H5_INDEX_CRT_ORDER;
  checked(H5Literate(id(), index, H5_ITER_INC, nullptr, keep, &result));
  return result;
}

Group Group::group(const std::string& name) const {
  require(name);
  return Group(Handle(H5Gopen2(id(), name.c_str(), H5P_DEFAULT)));
}

Dataset Group::dataset(const std::string& name) const {
  require(name);
  return Dataset(Handle(H5Dopen2(id(), name.c_str(), H5P_DEFAULT)));
}

std::string Group::free_name(const std::string& text) const {
  std::string stem = text.empty() || text == "." ? "_" : text;
  std::replace(stem.begin(), stem.end(), '/', '_');
  std::string name = stem;
  for (int copy = 2; has(name); ++copy) {
    name = fmt::format("{}_{}", stem, copy);
  }
  return name;
}

Group Group::add_group(const std::string& name) const {
  const Handle properties = group_properties();
  checked(H5Pset_link_creation_order(properties.id(), H5P_CRT_ORDER_TRACKED));
  return Group(Handle(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, properties.id(), H5P_DEFAULT)));
}

Group Group::add_plain_group(const std::string& name) const {
  return Group(
      Handle(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, group_properties().id(), H5P_DEFAULT)));
}

Dataset Group::add_dataset(const std::string& name, ScalarType type, std::int64_t rows,
                           std::int64_t columns) const {
  return Dataset(create_dataset(id(), name, native_type(type),
                                make_space(table_shape(rows, columns)), dataset_properties()));
}

Dataset Group::add_growing_dataset(const std::string& name, ScalarType type,
                                   std::int64_t chunk_rows, std::int64_t columns) const {
  const std::vector<hsize_t> chunk = table_shape(chunk_rows, columns);
  const auto rank = static_cast<int>(chunk.size());
  const Handle properties = dataset_properties();
  checked(H5Pset_chunk(properties.id(), rank, chunk.data()));
  checked(H5Pset_fill_time(properties.id(), H5D_FILL_TIME_NEVER));
  const Handle space(H5Screate_simple(rank, table_shape(0, columns).data(),
                                      table_shape(H5S_UNLIMITED, columns).data()));
  return Dataset(create_dataset(id(), name, native_type(type), space, properties));
}

Dataset Group::add_text(const std::string& name, const std::vector<std::string>& strings) const {
  std::vector<const char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& text : strings) {
    pointers.push_back(text.c_str());
  }
  const Handle type = text_type();
  Dataset result(
      create_dataset(id(), name, type.id(), make_space({strings.size()}), dataset_properties()));
  checked(H5Dwrite(result.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                   static_cast<const void*>(pointers.data())));
  return result;
}

void Group::add_link(const std::string& name, const Dataset& target) const {
  checked(H5Olink(target.id(), id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

void Group::require(const std::string& name) const {
  if (!has(name)) {
    throw Error(fmt::format("\"{}\" is missing", name));
  }
}

}  // namespace surfheat::hdf5
