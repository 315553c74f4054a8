// Cases, and the commands. Each takes its options as a dict.

#include "python/casters.hpp"

namespace surfheat::python {
namespace {

namespace fs = std::filesystem;

using NoInterpreter = nb::call_guard<nb::gil_scoped_release>;

RunOptions run_options(const Options& given) {
  RunOptions options;
  given.take("output", options.output);
  given.take("resume", options.resume);
  given.take("overwrite", options.overwrite);
  return options;
}

Result call_run(const Case& problem, const nb::dict& given, Context& context) {
  const RunOptions options = run_options(Options(given));
  return released([&] { return run(problem, options, context); });
}

nb::str call_check(const Case& problem, const nb::dict& given, Context& context) {
  const RunOptions options = run_options(Options(given));
  return text_of(released([&] { return check(problem, options, context); }));
}

nb::tuple call_sweep(const Case& problem, const nb::dict& keywords, Context& context) {
  const Options given(keywords);
  SweepOptions options{run_options(given)};
  given.take("check", options.check);
  given.take("keep_results", options.keeps_results);
  const SweepResult result = released([&] { return sweep(problem, options, context); });
  nb::list cases;
  for (const SweepCase& each : result.cases) {
    cases.append(nb::make_tuple(text_of(each.name), each.status, texts_of(each.settings),
                                texts_of(each.columns), each.numbers, each.misfit,
                                text_of(each.error), each.result));
  }
  return nb::make_tuple(texts_of(result.keys), cases);
}

nb::tuple call_fit(const Case& problem, const nb::dict& given, Context& context) {
  const RunOptions options = run_options(Options(given));
  const FitResult found = released([&] { return fit(problem, options, context); });
  nb::list parameters;
  for (const FittedParameter& each : found.parameters) {
    parameters.append(nb::make_tuple(text_of(each.name), each.value, each.low, each.high));
  }
  nb::list curves;
  for (const FittedCurve& each : found.curves) {
    curves.append(std::vector{each.times, each.measured, each.fitted});
  }
  return nb::make_tuple(parameters, curves, found.misfit, found.report.json, text_of(found.plot),
                        found.result);
}

void take_surface_options(const Options& given, SurfaceOptions& options) {
  given.take("labels", options.labels, "whole numbers or names");
  given.take("threshold", options.threshold);
  given.take("smooth", options.smooth);
  given.take("open", options.open);
  given.take("spacing", options.spacing, "three numbers");
  given.take("group", options.group);
  given.take("largest", options.largest);
  given.take("max_edge", options.max_edge);
  given.take("max_triangles", options.max_triangles, "a whole number");
  given.take("join_tolerance", options.join_tolerance);
  given.take("unit", options.unit);
  given.take("space", options.space);
  given.take("coordinates", options.coordinates);
  given.take("time", options.time);
}

SurfaceMesh call_read_surface(const Input& input, const nb::dict& given, Context& context) {
  SurfaceOptions options;
  take_surface_options(Options(given), options);
  return released([&] { return read_surface(input, options, context); });
}

std::vector<fs::path> call_convert(const Input& input, const fs::path& output,
                                   const nb::dict& keywords, Context& context) {
  const Options given(keywords);
  ConvertOptions options;
  take_surface_options(given, options);
  given.take("each_label", options.each_label);
  given.take("ascii", options.ascii);
  given.take("field", options.field);
  given.take("surface", options.surface);
  return released([&] { return convert(input, output, options, context); });
}

nb::bytes call_render(const Result& result, const nb::dict& keywords, Context& context) {
  const Options given(keywords);
  RenderOptions options;
  given.take("output", options.output);
  given.take("time", options.time);
  given.take("frame", options.frame, "a whole number");
  given.take("field", options.field);
  given.take("view", options.view);
  given.take("size", options.size, "a width and a height");
  given.take("range", options.range, "two numbers");
  given.take("colormap", options.colormap);
  given.take("background", options.background);
  given.take("title", options.title);
  given.take("fps", options.fps);
  given.take("slice", options.slice);
  const std::string bytes = released([&] { return render(result, options, context); });
  return nb::bytes(bytes.data(), bytes.size());
}

nb::tuple call_sample(const Result& result, const nb::dict& keywords, Context& context) {
  const Options given(keywords);
  SampleOptions options;
  given.take("output", options.output);
  given.take("like", options.like, "a path or an image");
  given.take("points", options.points, "a path or an array");
  given.take("field", options.field);
  given.take("time", options.time);
  given.take("band", options.band);
  given.take("fill", options.fill);
  given.take("space", options.space);
  given.take("result_space", options.result_space);
  given.take("coordinates", options.coordinates);
  const SampledValues found = released([&] { return sample(result, options, context); });
  const auto or_none = [](const auto& array) {
    return array.shape.empty() ? nb::none() : nb::cast(array);
  };
  return nb::make_tuple(or_none(found.values), or_none(found.distances), or_none(found.voxels));
}

std::string call_compare(const Result& a, const Result& b, const nb::dict& keywords,
                         Context& context) {
  const Options given(keywords);
  CompareOptions options;
  given.take("field", options.field);
  given.take("time", options.time);
  given.take("max_distance", options.max_distance);
  given.take("coordinates", options.coordinates);
  given.take("output", options.output);
  given.take("picture", options.picture);
  given.take("view", options.view);
  return released([&] { return compare(a, b, options, context).json; });
}

void call_smooth(const fs::path& surface, const fs::path& data, const fs::path& output,
                 const nb::dict& given, Context& context) {
  const SmoothOptions options = smooth_options(Options(given));
  released([&] { smooth(surface, data, output, options, context); });
}

}  // namespace

void bind_commands(nb::module_& core) {
  using Data = std::vector<CaseData>;
  nb::class_<Case>(core, "Case")
      .def_static("from_file", &Case::from_file)
      .def_static(
          "from_json",
          [](const std::string& json, const Data& data) { return Case::from_json(json, data); },
          NoInterpreter())
      .def(
          "with_json",
          [](Case problem, const std::string& key, const std::string& json, const Data& data) {
            problem.set_json(key, json, data);
            return problem;
          },
          NoInterpreter());
  core.def("run", &call_run)
      .def("check", &call_check)
      .def("sweep", &call_sweep)
      .def("fit", &call_fit)
      .def("read_surface", &call_read_surface)
      .def("convert", &call_convert)
      .def("render", &call_render)
      .def("sample", &call_sample)
      .def("compare", &call_compare)
      .def("smooth", &call_smooth)
      .def(
          "view_factors",
          [](const Case& problem, Context& context) { return view_factors(problem, context).json; },
          NoInterpreter())
      .def(
          "info", [](const Input& input, Context& context) { return info(input, context).json; },
          NoInterpreter())
      .def("init",
           [](const fs::path& geometry, Context& context) {
             return text_of(released([&] { return init(geometry, context); }));
           })
      .def("phantom", &phantom, NoInterpreter());
}

}  // namespace surfheat::python
