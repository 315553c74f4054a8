#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <surfheat/commands.hpp>

#include "api/compare/compare_picture.hpp"
#include "api/compare/compare_report.hpp"
#include "api/compare/difference_result.hpp"
#include "api/options.hpp"
#include "api/result/result_data.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/picture/png.hpp"
#include "io/result/result_files.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

/// Shares of the diagonal of the box around A. A sphere lies at most 6% from the
/// icosahedron in it.
constexpr double refused_rms_distance = 0.1;
constexpr double unremarked_distance = 0.02;

/// Of a square of twice the triangles' mean area.
double typical_edge(const TriangleMesh& mesh) {
  return std::sqrt(2 * surface_area(mesh) / mesh.triangle_count());
}

/// Two meshes of one surface lie within an edge of each other.
void check_distances(const ResultPair& pair, const MeshMatch& match, Notices& notices) {
  const TriangleMesh& a = pair.surface_a().mesh;
  const double size = norm(bounds_of(a).size());
  const auto length = [&](double value) {
    return fmt::format("{:.3g} {}", value, pair.length_unit());
  };
  if (match.rms_distance > refused_rms_distance * size) {
    throw BadInput(fmt::format(
        "the surfaces are far apart: the RMS distance from {} to {} is {}, for a size of {}. "
        "Check geometry.unit and geometry.space (LPS against RAS) of both runs, or give "
        "--max-distance to compare just where they are that close",
        pair.a().file().string(), pair.b().file().string(), length(match.rms_distance),
        length(size)));
  }
  const double expected =
      std::min(unremarked_distance * size, std::max(typical_edge(a), typical_edge(pair.mesh_b())));
  if (match.max_distance > expected) {
    notices.warn(fmt::format(
        "the surfaces are up to {} apart, so some of the difference may be one of place; "
        "--max-distance leaves such vertices out",
        length(match.max_distance)));
  } else if (match.max_distance_from_b > expected) {
    notices.warn(fmt::format("parts of {} lie up to {} from the other surface, and do not count",
                             pair.b().file().string(), length(match.max_distance_from_b)));
  }
}

MeshMatch match_pair(const Device& device, const ResultPair& pair,
                     std::optional<double> max_distance, Notices& notices) {
  const TriangleMesh& a = pair.surface_a().mesh;
  MeshMatch match = match_meshes(device, a, read_field(pair.a(), 0, "vertex_area", a).values,
                                 pair.mesh_b(), max_distance.value_or(HUGE_VAL));
  if (!max_distance) {
    check_distances(pair, match, notices);
  } else if (match.left_out == match.used) {
    throw BadInput(fmt::format("--max-distance: no vertex of {} is within {:g} {} of {}",
                               pair.a().file().string(), *max_distance, pair.length_unit(),
                               pair.b().file().string()));
  }
  return match;
}

void warn_of_missing_values(const std::vector<DifferenceSums>& sums, Notices& notices) {
  const Index most = std::ranges::max(sums, {}, &DifferenceSums::one_sided).one_sided;
  if (most > 0) {
    notices.warn(fmt::format("in a frame, up to {} a value in only one result, and cannot count",
                             counted(most, "vertex has", "vertices have")));
  }
}

}  // namespace

Report compare(const Result& a, const Result& b, const CompareOptions& options, Context& context) {
  const CallScope scope(context);
  require_length("--max-distance", options.max_distance);
  check_picture_options(a, b, options);
  CommandDevice pending(backend_of(context));
  const FrameSeries& frames_a = a.state().frames();
  const ResultPair pair(frames_a, b.state().frames(), options, context);
  if (options.output) {
    require_room_for_difference(*options.output, pair);
  }
  const std::unique_ptr<Device> device = pending.take(
      search_cost(pair.mesh_b().triangle_count() + pair.surface_a().mesh.triangle_count(),
                  pair.mesh_b().vertex_count() + pair.surface_a().mesh.vertex_count()),
      context);
  const MeshMatch match = match_pair(*device, pair, options.max_distance, context);
  const std::unique_ptr<FieldComparison> comparison = device->load(match.vertices);

  const NeedsUnwinding unwinding(context);
  std::optional<DifferenceResult> output;
  if (options.output) {
    output.emplace(*options.output, pair);
  }
  std::vector<DifferenceSums> sums;
  std::vector<double> difference;
  for (const FramePair& frame : pair.frames()) {
    stop_if_requested();
    const bool is_drawn = options.picture && &frame == &pair.frames().back();
    sums.push_back(comparison->compare(pair.field_a(frame).values, pair.field_b(frame).values,
                                       pair.components(),
                                       output || is_drawn ? &difference : nullptr));
    if (output) {
      output->append(frame.time, difference);
    }
  }
  warn_of_missing_values(sums, context);

  const Description report = describe_comparison(pair, match, sums);
  if (options.output && output) {
    output->finish(report.json);
    context.say(fmt::format("wrote the difference; open {} in ParaView",
                            (*options.output / xdmf_file_name).string()));
  }
  if (options.picture) {
    write_png(*options.picture,
              draw_comparison(*device, pair, std::move(difference), options.view));
    context.say("wrote " + options.picture->string());
  }
  return {report.text, json_file_text(report.json)};
}

}  // namespace surfheat
