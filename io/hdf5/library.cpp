#include "io/hdf5/library.hpp"

#include <array>
#include <type_traits>

namespace surfheat::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>, "HDF5 1.10 or later is needed");

/// A failed system call is described at length, with addresses and the time of day. Only the
/// system's own message helps the user.
std::string without_details(const std::string& description) {
  constexpr std::string_view opening = "error message = '";
  const std::size_t at = description.find(opening);
  if (at == std::string::npos) {
    return description;
  }
  const std::size_t begin = at + opening.size();
  return description.substr(begin, description.find('\'', begin) - begin);
}

}  // namespace

void prepare_library() {
  // After a close that failed, the library's own exit handler closes the file again, and crashes.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

void throw_last_error() {
  std::string cause;
  const auto keep_first = [](unsigned, const H5E_error2_t* error, void* result) -> herr_t {
    std::string& text = *static_cast<std::string*>(result);
    if (text.empty() && error->desc != nullptr) {
      text = error->desc;
    }
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  H5Eclear2(H5E_DEFAULT);
  throw Error(cause.empty() ? "HDF5 gave no cause" : without_details(cause));
}

hid_t native_type(ScalarType type) {
  // In the order of the enumerators.
  const std::array<hid_t, 10> types{
      H5T_NATIVE_INT8,   H5T_NATIVE_UINT8, H5T_NATIVE_INT16,  H5T_NATIVE_UINT16, H5T_NATIVE_INT32,
      H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE};
  return types.at(static_cast<std::size_t>(type));
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type.id(), H5T_VARIABLE));
  return type;
}

Handle make_space(const std::vector<hsize_t>& shape) {
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

}  // namespace surfheat::hdf5
