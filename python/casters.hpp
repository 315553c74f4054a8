#pragma once

// How arrays, texts and keyword options cross between Python and the library.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <new>
#include <string>
#include <surfheat/surfheat.hpp>
#include <utility>

namespace nanobind::detail {

/// Neither way copies the numbers. The Python layer has given them this type and order.
template <class Number>
struct type_caster<surfheat::NdArray<Number>> {
  NB_TYPE_CASTER(surfheat::NdArray<Number>, const_name("numpy.ndarray"))

  bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const auto array = std::make_shared<ndarray<const Number, c_contig>>();
    if (!try_cast(source, *array, false)) {
      return false;
    }
    value = {array->data(), {array->shape_ptr(), array->shape_ptr() + array->ndim()}, array};
    value.is_on_gpu = array->device_type() == device::cuda::value;
    return true;
  }

  /// Numbers that something else still holds cannot be written to.
  static handle from_cpp(const Value& array, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    using Owner = std::shared_ptr<const void>;
    static const Number none{};
    const bool is_shared = array.owner.use_count() > 1;
    auto* const copy = new (std::nothrow) Owner(array.owner);
    if (copy == nullptr) {
      return PyErr_NoMemory();
    }
    const capsule owner(copy, [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
    const Number* data = array.size() == 0 ? &none : array.data;
    const std::size_t* shape = array.shape.data();
    if (array.is_on_gpu) {
      return ndarray<array_api, Number>(const_cast<Number*>(array.data), array.shape.size(), shape,
                                        owner, nullptr, dtype<Number>(), device::cuda::value)
          .cast()
          .release();
    }
    return is_shared
               ? ndarray<numpy, const Number>(data, array.shape.size(), shape, owner)
                     .cast()
                     .release()
               : ndarray<numpy, Number>(const_cast<Number*>(data), array.shape.size(), shape, owner)
                     .cast()
                     .release();
  }
};

}  // namespace nanobind::detail

namespace surfheat::python {

namespace nb = nanobind;

/// A path in a message, or a name from a file, need not be UTF-8.
inline nb::str text_of(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "backslashreplace"));
}

inline nb::list texts_of(const std::vector<std::string>& all) {
  nb::list list;
  for (const std::string& each : all) {
    list.append(text_of(each));
  }
  return list;
}

/// Runs `work`, which touches no Python object, while other threads have the interpreter.
template <class Work>
auto released(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

/// A call's keyword options, of which None is one that was not given.
class Options {
 public:
  explicit Options(nb::dict given) : given_(std::move(given)) {}

  /// Throws BadInput if the option is not of that type, which `expected` describes.
  template <class Option>
  void take(const char* name, Option& option, std::string_view expected) const {
    const nb::object value = given_.get(name, nb::none());
    if (!value.is_none() && !nb::try_cast(value, option)) {
      constexpr std::size_t longest = 80;
      const std::string shown = nb::repr(value).c_str();
      throw BadInput(std::string(name) + ": expected " + std::string(expected) + ", not " +
                     (shown.size() <= longest ? shown : nb::inst_name(value).c_str()));
    }
  }

  void take(const char* name, std::optional<double>& option) const {
    take(name, option, "a number");
  }
  void take(const char* name, std::optional<std::string>& option) const {
    take(name, option, "text");
  }
  void take(const char* name, std::optional<std::filesystem::path>& option) const {
    take(name, option, "a path");
  }
  void take(const char* name, std::optional<bool>& option) const {
    take(name, option, "True or False");
  }
  void take(const char* name, bool& option) const { take(name, option, "True or False"); }

 private:
  nb::dict given_;
};

SmoothOptions smooth_options(const Options& given);

void bind_data(nb::module_& core);
void bind_commands(nb::module_& core);

}  // namespace surfheat::python
