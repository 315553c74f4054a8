// Images, surfaces and results.

#include <nanobind/stl/tuple.h>

#include <tuple>

#include "python/casters.hpp"

namespace surfheat::python {
namespace {

using Voxels = nb::ndarray<nb::ro, nb::ndim<3>>;
using NoInterpreter = nb::call_guard<nb::gil_scoped_release>;

template <class... Number>
void point_at(const Voxels& voxels, std::variant<const Number*...>& first) {
  const auto try_type = [&]<class Type>(const Type* data) {
    if (voxels.dtype() == nb::dtype<Type>()) {
      first = data;
    }
  };
  (try_type(static_cast<const Number*>(voxels.data())), ...);
}

VoxelImage make_image(const Voxels& voxels, const nb::dict& given, Context& context) {
  VoxelLayout layout;
  point_at(voxels, layout.first);
  layout.size = {voxels.shape_ptr()[0], voxels.shape_ptr()[1], voxels.shape_ptr()[2]};
  layout.strides = {voxels.stride(0), voxels.stride(1), voxels.stride(2)};
  layout.is_on_gpu = voxels.device_type() == nb::device::cuda::value;
  const Options options(given);
  options.take("affine", layout.affine, "a matrix of 4 x 4 numbers");
  options.take("space", layout.space, "text");
  options.take("unit", layout.unit, "text");
  return released([&] { return VoxelImage(layout, context); });
}

SurfaceMesh make_surface(const Array& points, const NdArray<std::int64_t>& triangles,
                         const nb::dict& given) {
  MeshArrays arrays{points, triangles};
  const Options options(given);
  options.take("unit", arrays.unit);
  options.take("space", arrays.space);
  return released([&] { return SurfaceMesh(arrays); });
}

SurfaceMesh with_data(const SurfaceMesh& surface,
                      const std::vector<std::tuple<std::string, Array, bool, bool>>& arrays) {
  std::vector<MeshData> data;
  data.reserve(arrays.size());
  for (const auto& [name, values, is_on_triangles, is_labels] : arrays) {
    data.push_back({name, values, is_on_triangles, is_labels});
  }
  return released([&] { return surface.with_data(data); });
}

nb::list data_of(const SurfaceMesh& surface) {
  nb::list list;
  for (const MeshData& each : surface.data()) {
    list.append(
        nb::make_tuple(text_of(each.name), each.values, each.is_on_triangles, each.is_labels));
  }
  return list;
}

nb::dict groups_of(const SurfaceMesh& surface) {
  nb::dict groups;
  for (auto& [name, group] : surface.groups()) {
    std::vector<std::int32_t> ends;
    for (const auto& [from, to] : group.edges) {
      ends.insert(ends.end(), {from, to});
    }
    groups[text_of(name)] =
        nb::make_tuple(NdArray<std::int32_t>(std::move(group.triangles)),
                       NdArray<std::int32_t>(std::move(ends), {group.edges.size(), 2}));
  }
  return groups;
}

template <class Number>
NdArray<Number> smooth_columns(const SurfaceMesh& surface, const NdArray<Number>& columns,
                               const nb::dict& given, Context& context) {
  const SmoothOptions options = smooth_options(Options(given));
  return released([&] { return surface.smooth(columns, options, context); });
}

template <class Handle>
void bind_serialization(nb::class_<Handle>& bound) {
  bound.def("serialize", [](const Handle& self) {
    const std::string bytes = released([&] { return self.serialize(); });
    return nb::bytes(bytes.data(), bytes.size());
  });
  bound.def_static("deserialize", [](const nb::bytes& bytes) {
    const std::string_view view(bytes.c_str(), bytes.size());
    return released([&] { return Handle::deserialize(view); });
  });
}

void bind_surface(nb::module_& core) {
  nb::class_<SurfaceMesh> surface(core, "SurfaceMesh");
  surface.def_static("make", &make_surface)
      .def("with_data", &with_data)
      .def("points", &SurfaceMesh::points)
      .def("triangles", &SurfaceMesh::triangles)
      .def("unit", &SurfaceMesh::unit)
      .def("space", &SurfaceMesh::space)
      .def("data", &data_of)
      .def("groups", &groups_of)
      .def("laplacian",
           [](const SurfaceMesh& self, Context& context) {
             const MeshOperator made = released([&] { return self.laplacian(context); });
             return nb::make_tuple(made.stiffness, made.columns, made.row_starts, made.mass);
           })
      .def("diffuse", &SurfaceMesh::diffuse, NoInterpreter())
      .def("smooth", &smooth_columns<double>)
      .def("smooth", &smooth_columns<float>);
  bind_serialization(surface);
}

void bind_result(nb::module_& core) {
  nb::class_<Result> result(core, "Result");
  result.def(nb::init<std::filesystem::path>())
      .def_static("of_surface", [](const SurfaceMesh& surface) { return Result(surface); })
      .def("path",
           [](const Result& self) {
             return self.path().empty() ? std::nullopt : std::optional(self.path());
           })
      .def(
          "times", [](const Result& self) { return Array(self.times()); }, NoInterpreter())
      .def("frame_at", &Result::frame_at, NoInterpreter())
      .def(
          "field_names",
          [](const Result& self) { return texts_of(released([&] { return self.field_names(); })); })
      .def(
          "all_frames",
          [](const Result& self, const std::string& name, Context& context) {
            return self.field(name, context);
          },
          NoInterpreter())
      .def(
          "one_frame",
          [](const Result& self, const std::string& name, std::size_t frame) {
            return self.field(name, frame);
          },
          NoInterpreter())
      .def("cells", &Result::cells, NoInterpreter())
      .def(
          "volume_field",
          [](const Result& self, const std::string& name, std::size_t frame) {
            return self.volume_field(name, frame);
          },
          NoInterpreter())
      .def("surface", nb::overload_cast<>(&Result::surface, nb::const_), NoInterpreter())
      .def("surface_at", nb::overload_cast<std::size_t>(&Result::surface, nb::const_),
           NoInterpreter())
      .def("history_columns",
           [](const Result& self) {
             return texts_of(released([&] { return self.history_columns(); }));
           })
      .def("history", &Result::history, NoInterpreter())
      .def("summary", &Result::summary, NoInterpreter())
      .def("save", &Result::save, NoInterpreter());
  bind_serialization(result);
}

}  // namespace

SmoothOptions smooth_options(const Options& given) {
  SmoothOptions options;
  given.take("fwhm", options.fwhm);
  given.take("sigma", options.sigma);
  given.take("roi", options.roi, "a path, or a value for each vertex");
  return options;
}

void bind_data(nb::module_& core) {
  nb::class_<VoxelImage>(core, "VoxelImage").def_static("make", &make_image);
  bind_surface(core);
  bind_result(core);
}

}  // namespace surfheat::python
