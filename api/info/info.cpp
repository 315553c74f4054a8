#include <fmt/format.h>
#include <fmt/ranges.h>

#include <surfheat/commands.hpp>

#include "api/info/description.hpp"
#include "api/inputs/surface_options.hpp"
#include "api/result/result_data.hpp"
#include "core/call_scope.hpp"
#include "io/image/image_file.hpp"
#include "io/mesh/mesh_file.hpp"

namespace surfheat {
namespace {

void describe_result(const FrameSeries& result, Description& description) {
  const std::vector<double>& times = result.times();
  const Json summary = summary_of(result);
  description.json.update({{"format_version", result.format_version()},
                           {"status", summary.is_null() ? Json() : summary["status"]},
                           {"frames", times.size()},
                           {"times", times},
                           {"fields", result.field_names()}});
  const Json& status = description.json["status"];
  description.line("status", status.is_string() ? status.get<std::string>()
                                                : "no summary: still running, or killed");
  description.line(
      "frames", fmt::format("{}, from {:g} to {:g} s", times.size(), times.front(), times.back()));
  description.line("fields", fmt::format("{}", fmt::join(result.field_names(), ", ")));
  describe_surface(result.frame(times.size() - 1), description);
  description.json["summary"] = summary;
}

}  // namespace

void Description::line(std::string_view heading, std::string_view words) {
  text += fmt::format("{:<12}{}\n", heading, words);
}

void Description::advise(const std::vector<std::string>& advice) {
  json["advice"] = advice;
  for (const std::string& sentence : advice) {
    line(&sentence == advice.data() ? "advice" : "", sentence);
  }
}

Json json_of(const Vec3& vector) {
  return {vector.x, vector.y, vector.z};
}

std::string text_of(const Vec3& vector, std::string_view separator) {
  // Adding zero turns -0 into 0.
  return fmt::format("{1:.7g}{0}{2:.7g}{0}{3:.7g}", separator, vector.x + 0.0, vector.y + 0.0,
                     vector.z + 0.0);
}

Report info(const Input& input, Context& context) {
  const CallScope scope(context);
  const auto* result = std::get_if<Result>(&input);
  const GeometrySource source = result != nullptr ? GeometrySource{result->state().frames().file()}
                                                  : geometry_source_of(input, {}, context);
  const GeometryKind kind = result != nullptr ? GeometryKind::result : kind_of_geometry(source);
  const char* kind_name = kind == GeometryKind::mask   ? "mask"
                          : kind == GeometryKind::mesh ? "mesh"
                                                       : "result";
  Description description{.json = {{"file", source.file.string()}, {"kind", kind_name}}};
  description.line(kind_name, source.file.string());
  if (const auto* image = shared_in<Image>(source.held)) {
    describe_mask(*image, description);
  } else if (const auto* geometry = shared_in<Geometry>(source.held)) {
    describe_surface(geometry->surface, description);
  } else if (kind == GeometryKind::mask) {
    describe_mask(read_image(source.file, context), description);
  } else if (kind == GeometryKind::mesh) {
    describe_surface(read_mesh(source.file, context), description);
  } else {
    describe_result((result != nullptr ? *result : Result(source.file)).state().frames(),
                    description);
  }
  return {description.text, json_file_text(description.json)};
}

}  // namespace surfheat
