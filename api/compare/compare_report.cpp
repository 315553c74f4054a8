#include "api/compare/compare_report.hpp"

#include <fmt/core.h>

#include <cmath>

namespace surfheat {
namespace {

void describe_match(const ResultPair& pair, const MeshMatch& match, Description& description) {
  description.json["same_mesh"] = match.is_same_mesh();
  description.json["matching"] = {{"rms_distance", match.rms_distance},
                                  {"max_distance", match.max_distance},
                                  {"max_distance_from_b", match.max_distance_from_b},
                                  {"left_out", match.left_out}};
  if (match.is_same_mesh()) {
    description.line("mesh", fmt::format("the same, of {} vertices", match.used));
    return;
  }
  description.line("mesh",
                   fmt::format("{} of the {} vertices of A, each with the nearest point of B",
                               match.used - match.left_out, match.used));
  description.line("distance",
                   fmt::format("from A to B: RMS {1:.3g} {0}, at most {2:.3g} {0}; from B to A: at "
                               "most {3:.3g} {0}",
                               pair.length_unit(), match.rms_distance, match.max_distance,
                               match.max_distance_from_b));
}

/// Adds a row to the text, and returns it as JSON, in which NaN is null.
Json describe_frame(const TriangleMesh& mesh, double time, const DifferenceSums& sums,
                    std::string& text) {
  const bool has_values = sums.max_vertex != no_index;
  const double rms = has_values ? std::sqrt(sums.squares / sums.area) : NAN;
  const double mean = has_values ? sums.sum / sums.area : NAN;
  const double max = has_values ? sums.max : NAN;
  text += fmt::format("{:<12g}{:<14.6g}{:<14.6g}{:<14.6g}{}\n", time, rms, mean, max,
                      max > 0 ? text_of(mesh.points[sums.max_vertex]) : "-");
  return {{"time", time},
          {"rms", rms},
          {"mean", mean},
          {"max", max},
          {"max_vertex", has_values ? Json(sums.max_vertex) : Json()},
          {"max_point", has_values ? json_of(mesh.points[sums.max_vertex]) : Json()},
          {"area", sums.area},
          {"one_sided", sums.one_sided}};
}

}  // namespace

Description describe_comparison(const ResultPair& pair, const MeshMatch& match,
                                const std::vector<DifferenceSums>& sums) {
  const Surface& surface = pair.surface_a();
  const std::string unit = pair.temperature_unit();
  Description description{.json = {{"a", pair.a().file().string()},
                                   {"b", pair.b().file().string()},
                                   {"field", pair.field_name()},
                                   {"temperature_unit", unit.empty() ? Json() : Json(unit)},
                                   {"unit", json_of(surface.unit)},
                                   {"space", json_of(surface.space)}}};
  description.line("A", pair.a().file().string());
  description.line("B", pair.b().file().string());
  description.line("field", pair.field_name() + (pair.components() > 1 ? ", |A - B|" : ", A - B"));
  describe_match(pair, match, description);

  description.text +=
      fmt::format("\n{:<12}{:<14}{:<14}{:<14}max at\n", "time", "rms", "mean", "max");
  Json frames = Json::array();
  double rms = NAN;
  double max = NAN;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    frames.push_back(
        describe_frame(surface.mesh, pair.frames()[i].time, sums[i], description.text));
    rms = std::fmax(rms, frames.back()["rms"].get<double>());
    max = std::fmax(max, frames.back()["max"].get<double>());
  }
  description.json.update({{"rms", rms}, {"max", max}, {"frames", std::move(frames)}});
  return description;
}

}  // namespace surfheat
