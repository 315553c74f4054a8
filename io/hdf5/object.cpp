#include "io/hdf5/object.hpp"

#include <algorithm>
#include <utility>

#include "io/hdf5/library.hpp"

namespace surfheat::hdf5 {
namespace {

std::size_t value_count(const Handle& attribute) {
  const Handle space(H5Aget_space(attribute.id()));
  return checked(H5Sget_simple_extent_npoints(space.id()));
}

/// The attribute, if it exists, is of that class and is not empty.
std::optional<Handle> find_attribute(hid_t object, const char* name, H5T_class_t type_class) {
  if (checked(H5Aexists(object, name)) == 0) {
    return std::nullopt;
  }
  Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute.id()));
  if (H5Tget_class(type.id()) != type_class || value_count(attribute) == 0) {
    return std::nullopt;
  }
  return attribute;
}

void create_attribute(hid_t object, const char* name, hid_t type, const Handle& space,
                      const void* values) {
  const Handle attribute(H5Acreate2(object, name, type, space.id(), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute.id(), type, values));
}

}  // namespace

Handle::Handle(std::int64_t id) : id_(checked(id)) {}

Handle::Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}

Handle& Handle::operator=(Handle&& other) noexcept {
  std::swap(id_, other.id_);
  return *this;
}

Handle::~Handle() {
  if (id_ >= 0) {
    H5Idec_ref(id_);
  }
}

void Handle::close() {
  checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)));
}

void Object::add_attribute(const char* name, const std::string& text) const {
  const Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type.id(), std::max<std::size_t>(text.size(), 1)));
  checked(H5Tset_strpad(type.id(), H5T_STR_NULLPAD));
  create_attribute(id(), name, type.id(), make_space({}), text.c_str());
}

void Object::add_attribute(const char* name, std::span<const std::int64_t> values) const {
  create_attribute(id(), name, H5T_NATIVE_INT64, make_space({values.size()}), values.data());
}

void Object::set_attribute(const char* name, std::int64_t value) const {
  if (const auto attribute = find_attribute(id(), name, H5T_INTEGER)) {
    checked(H5Awrite(attribute->id(), H5T_NATIVE_INT64, &value));
  } else {
    create_attribute(id(), name, H5T_NATIVE_INT64, make_space({}), &value);
  }
}

std::optional<std::string> Object::text_attribute(const char* name) const {
  const auto attribute = find_attribute(id(), name, H5T_STRING);
  if (!attribute) {
    return std::nullopt;
  }
  const auto read = [&](hid_t type, void* text) { return H5Aread(attribute->id(), type, text); };
  return read_strings(Handle(H5Aget_type(attribute->id())), value_count(*attribute), read).front();
}

std::optional<std::int64_t> Object::integer_attribute(const char* name) const {
  const auto attribute = find_attribute(id(), name, H5T_INTEGER);
  if (!attribute) {
    return std::nullopt;
  }
  std::vector<std::int64_t> values(value_count(*attribute));
  checked(H5Aread(attribute->id(), H5T_NATIVE_INT64, values.data()));
  return values.front();
}

std::int64_t Object::address() const {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info{};
  checked(H5Oget_info3(id(), &info, H5O_INFO_BASIC));
  haddr_t address = HADDR_UNDEF;
  checked(H5VLnative_token_to_addr(id(), info.token, &address));
  return static_cast<std::int64_t>(address);
#else
  H5O_info_t info{};
  checked(H5Oget_info2(id(), &info, H5O_INFO_BASIC));
  return static_cast<std::int64_t>(info.addr);
#endif
}

}  // namespace surfheat::hdf5
