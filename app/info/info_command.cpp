#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "app/info/description.hpp"
#include "io/geometry/geometry.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_reader.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

void describe_result(const std::filesystem::path& file, Description& description) {
  const ResultReader result(file);
  const std::vector<double>& times = result.times();
  const Json summary = summary_beside(result.file());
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

Json summary_beside(const std::filesystem::path& result_file) {
  const std::filesystem::path file = result_file.parent_path() / summary_file_name;
  if (!std::filesystem::exists(file)) {
    return {};
  }
  const Json summary = Json::parse(read_bytes(file), nullptr, false);
  return summary.is_object() && summary.contains("status") ? summary : Json();
}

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

void info_command(const std::filesystem::path& file, bool as_json, Console& console) {
  const GeometryKind kind = kind_of_geometry(file);
  const char* kind_name = kind == GeometryKind::mask   ? "mask"
                          : kind == GeometryKind::mesh ? "mesh"
                                                       : "result";
  Description description{.json = {{"file", file.string()}, {"kind", kind_name}}};
  description.line(kind_name, file.string());
  if (kind == GeometryKind::mask) {
    describe_mask(file, description, console);
  } else if (kind == GeometryKind::mesh) {
    describe_surface(read_mesh(file, console), description);
  } else {
    describe_result(file, description);
  }
  print_data(as_json ? description.json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'
                     : description.text);
}

}  // namespace surfheat
